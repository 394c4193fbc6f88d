import { readFileSync, writeFileSync } from 'node:fs';
import { permissionDefinitions } from '../src/access/permissions.js';
import { grantOf, roleNames, tenantPermissions } from '../src/access/roles.js';

export const PAGE = new URL('../docs/administration.md', import.meta.url);

/** The page with its table of permissions as the code has it, unpadded. */
export function withPermissionTable(page: string): string {
  const rows = tenantPermissions.map((permission) => {
    const { description, tenantWide } = permissionDefinitions[permission];
    const roles = roleNames.filter((role) => grantOf(role, null).permissions.includes(permission));
    return [`\`${permission}\``, description, tenantWide ? 'tenant' : 'either', roles.join(', ')];
  });
  const table = [['Permission', 'Allows', 'Scope', 'Roles'], ['-', '-', '-', '-'], ...rows];
  return page.replace(/^\| Permission .*\n(\|.*\n)*/m, () => table.map((row) => `| ${row.join(' | ')} |\n`).join(''));
}

if (process.argv[1] === import.meta.filename) writeFileSync(PAGE, withPermissionTable(readFileSync(PAGE, 'utf8')));
