import { type Row, developers, mutation, unique } from './rows.js';

// Registering calls nothing, so nothing needs to listen here.
const url = 'http://127.0.0.1:1/v1';

export const capabilities: Record<string, Row> = {
  modelRegister: {
    allowed: [...developers, 'operator'],
    tenantWide: true,
    request: () =>
      mutation('modelRegister', { name: unique(), provider: 'OPENAI_COMPATIBLE', model: 'm', baseUrl: url }),
    audit: 'model.registered',
  },
  toolRegister: {
    allowed: [...developers, 'operator'],
    tenantWide: true,
    request: () => mutation('toolRegister', { name: unique(), http: { method: 'GET', url } }),
    audit: 'tool.registered',
  },
};
