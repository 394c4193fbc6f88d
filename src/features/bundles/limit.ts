import { UserError } from '../../base/errors.js';
import type { Limits } from '../../base/limits.js';

export function requireWithinBundleLimit({ bundleVersions }: Limits, versions: number): void {
  if (versions <= bundleVersions) return;
  throw new UserError('LIMIT_EXCEEDED', `The children have more than the limit of ${bundleVersions} versions.`);
}
