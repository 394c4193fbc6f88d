import { Paper } from '@mantine/core';
import { useRead } from '../api/use-read.js';
import { graphql } from '../generated/index.js';
import { useViewer } from '../shell/viewer.js';
import { Loaded } from '../ui/loaded.js';
import { Page } from '../ui/page.js';
import { Facts } from './parts/facts.js';
import { Part } from './parts/part.js';
import { WithRoles } from './roles/granting.js';
import { RunSettings } from './settings/run-settings.js';
import { SingleSignOn } from './settings/single-sign-on.js';

const SETTINGS = graphql(`
  query TenantSettings {
    viewer {
      tenant {
        slug
        name
        codeNodesEnabled
        fullTraceDays
        summaryTraceDays
      }
    }
    permissions {
      name
    }
  }
`);

export function SettingsPage() {
  const { tenantPermissions } = useViewer();
  const reading = useRead(SETTINGS, {});
  return (
    <Page title="Settings" description="They hold in the whole tenant.">
      <Loaded reading={reading}>
        {({ viewer: { tenant }, permissions }) =>
          tenant && (
            <>
              <Part title="Tenant" description="Only the operator can rename it.">
                <Paper withBorder>
                  <Facts
                    facts={{
                      Name: tenant.name,
                      Slug: tenant.slug,
                      'Sign-in address': `${location.origin}/sign-in?tenant=${tenant.slug}`,
                    }}
                  />
                </Paper>
              </Part>
              <RunSettings saved={tenant} onSaved={reading.reload} />
              {/* Whoever chooses the provider can sign in as anyone, so it takes every permission. */}
              {permissions.every(({ name }) => tenantPermissions.includes(name)) && (
                <WithRoles>
                  <SingleSignOn />
                </WithRoles>
              )}
            </>
          )
        }
      </Loaded>
    </Page>
  );
}
