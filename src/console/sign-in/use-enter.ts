import { useNavigate } from 'react-router';
import { setCredential } from '../api/credential.js';
import { rememberTenant } from './last-tenant.js';

/** Keeps a new session and leaves the page, whose address holds a secret, with no way back to it. */
export function useEnter(): (token: string, tenant: string | null | undefined, to?: string) => void {
  const navigate = useNavigate();
  return (token, tenant, to = '/') => {
    rememberTenant(tenant);
    setCredential(token);
    void navigate(to, { replace: true });
  };
}
