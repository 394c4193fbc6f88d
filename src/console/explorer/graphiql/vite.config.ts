import { mergeConfig } from 'vite';
import consoleConfig from '../../vite.config.js';

export default mergeConfig(consoleConfig, {
  root: import.meta.dirname,
  base: '/explorer/',
  worker: { format: 'es' },
  build: { outDir: '../../../../dist/explorer', chunkSizeWarningLimit: 5000 },
});
