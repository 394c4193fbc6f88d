import { Button, UnstyledButton } from '@mantine/core';
import { ArrowLeft } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link, type To } from 'react-router';
import type { Pages } from '../api/use-pages.js';
import classes from './list-and-detail.module.css';
import { Loaded } from './loaded.js';

interface Props {
  list: ReactNode;
  /** Which of the two a phone shows. */
  shows: 'list' | 'detail';
  /** A phone's way back to the list. */
  back: { to: To; label: string };
  children: ReactNode;
}

/** It fills the window: side by side on a desktop, and one at a time on a phone. */
export function ListAndDetail({ list, shows, back, children }: Props) {
  return (
    <div className={classes.both} data-shows={shows}>
      <div className={classes.list}>{list}</div>
      <div className={classes.detail}>
        <Button
          component={Link}
          to={back.to}
          hiddenFrom="sm"
          variant="subtle"
          h={44}
          w="fit-content"
          flex="none"
          leftSection={<ArrowLeft size={16} />}
        >
          {back.label}
        </Button>
        {children}
      </div>
    </div>
  );
}

interface RowsProps<Item> {
  label: string;
  pages: Pages<Item>;
  currentId: string | undefined;
  linkTo(this: void, item: Item): To;
  empty: ReactNode;
  children(this: void, item: Item): ReactNode;
}

export function LinkedRows<Item extends { id: string }>(props: RowsProps<Item>) {
  const { label, pages, currentId, linkTo, empty, children } = props;
  return (
    <div className={classes.rows}>
      <Loaded reading={pages}>
        {(items) =>
          items.length === 0 ? (
            empty
          ) : (
            <ul aria-label={label}>
              {items.map((item) => (
                <li key={item.id}>
                  <UnstyledButton
                    component={Link}
                    to={linkTo(item)}
                    className={classes.row}
                    aria-current={item.id === currentId ? 'page' : undefined}
                  >
                    {children(item)}
                  </UnstyledButton>
                </li>
              ))}
            </ul>
          )
        }
      </Loaded>
      {pages.more && (
        <Button variant="subtle" fullWidth h={44} onClick={pages.more} loading={pages.loading}>
          Show more
        </Button>
      )}
    </div>
  );
}
