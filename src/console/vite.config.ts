import { defineConfig } from 'vite';

export default defineConfig({
  root: import.meta.dirname,
  logLevel: 'warn',
  // The content security policy allows no data: fonts.
  build: {
    outDir: '../../dist/console',
    emptyOutDir: true,
    // For older browsers light-dark() is rewritten into a form that Mantine's colour scheme does not drive.
    cssTarget: ['chrome123', 'firefox120', 'safari17.5'],
    assetsInlineLimit: 0,
    reportCompressedSize: false,
    chunkSizeWarningLimit: 1000,
    // "use client" means nothing without a server that renders.
    rolldownOptions: { onLog: (level, log, handle) => log.code === 'MODULE_LEVEL_DIRECTIVE' || handle(level, log) },
  },
  server: { proxy: { '^/(graphql|files)': { target: 'http://127.0.0.1:4000', ws: true } } },
});
