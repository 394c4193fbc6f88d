import { ActionIcon, Button } from '@mantine/core';
import { type LucideIcon, Plus, X } from 'lucide-react';
import type { ComponentProps, ReactNode } from 'react';
import { useForm } from '../form-context.js';

export function AddButton({
  label,
  onClick,
  children,
}: {
  label?: string;
  onClick(this: void): void;
  children: ReactNode;
}) {
  if (useForm().readOnly) return null;
  return (
    <Button
      variant="subtle"
      size="compact-xs"
      w="fit-content"
      maw="100%"
      leftSection={<Plus size={13} />}
      aria-label={label}
      onClick={onClick}
    >
      {children}
    </Button>
  );
}

type IconButtonProps = Omit<ComponentProps<'button'>, 'color' | 'style'> & { icon: LucideIcon; label: string };

export function IconButton({ icon: Icon, label, ...rest }: IconButtonProps) {
  return (
    <ActionIcon variant="subtle" color="gray" size={24} my={3} aria-label={label} title={label} {...rest}>
      <Icon size={14} />
    </ActionIcon>
  );
}

export function RemoveButton({ what, onClick }: { what: string; onClick(this: void): void }) {
  return useForm().readOnly ? null : <IconButton icon={X} label={`Remove ${what}`} onClick={onClick} />;
}
