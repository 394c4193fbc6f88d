import { type CSSVariablesResolver, Badge, Modal, Table, Tooltip, createTheme } from '@mantine/core';

export const theme = createTheme({
  primaryColor: 'indigo',
  primaryShade: 7,
  defaultRadius: 'md',
  fontFamily: "'Inter Variable', system-ui, sans-serif",
  headings: { fontWeight: '600' },
  respectReducedMotion: true,
  components: {
    Badge: Badge.extend({ defaultProps: { variant: 'light', radius: 'sm', tt: 'none' } }),
    Modal: Modal.extend({
      defaultProps: { closeButtonProps: { 'aria-label': 'Close' } },
      styles: { title: { fontWeight: 600 } },
    }),
    Table: Table.extend({ defaultProps: { verticalSpacing: 'sm', horizontalSpacing: 'md' } }),
    Tooltip: Tooltip.extend({ defaultProps: { openDelay: 300, events: { hover: true, focus: true, touch: false } } }),
  },
});

/** `--weft-ground` lies behind cards and the canvas. Mantine's own dimmed text is too faint to read. */
export const themeVariables: CSSVariablesResolver = ({ colors }) => ({
  variables: {},
  light: { '--weft-ground': colors.gray[0], '--mantine-color-dimmed': '#646c75' },
  dark: { '--weft-ground': colors.dark[8], '--mantine-color-dimmed': colors.dark[1] },
});
