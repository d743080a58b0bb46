declare module '*.css';

/** Made by the build, in scripts/page/chart-layouts.ts. */
declare module 'statechat:chart-layouts' {
  const byMachineId: Record<string, import('./inspector/chart-layout.js').ChartLayout>;
  export default byMachineId;
}
