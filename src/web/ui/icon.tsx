import type { ComponentProps, ReactNode } from 'react';

const ring = (x: number, y: number, r: number): string =>
  `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`;

/** Strokes on a grid of 16. */
const PATHS = {
  back: 'M13 8H3M7 4 3 8l4 4',
  chart: 'M2 2.5h6v4H2zM8 9.5h6v4H8zM4.5 6.5v5H8M8 4.5h3.5v5',
  check: 'm3 8.5 3.2 3L13 4.5',
  chevron: 'm6 4 4 4-4 4',
  close: 'm4 4 8 8M12 4l-8 8',
  copy: 'M5.5 5.5h8v8h-8zM10.5 3V2.5h-8v8H3',
  down: 'M8 3v10M4 9l4 4 4-4',
  edit: 'm2.5 13.5.7-3L11 2.7 13.3 5l-7.8 7.8zM9.5 4.2l2.3 2.3',
  file: 'M3.5 2h6l3 3v9h-9zM9.5 2v3h3',
  globe: `${ring(8, 8, 6)}M2 8h12M8 2c-3 3.5-3 8.5 0 12 3-3.5 3-8.5 0-12`,
  image: `M2 3h12v10H2zM2 11.5l4-3.5 5 5${ring(10.5, 6.2, 0.6)}`,
  menu: 'M2.5 4h11M2.5 8h11M2.5 12h11',
  minus: 'M3 8h10',
  more: `${ring(3.2, 8, 0.5)}${ring(8, 8, 0.5)}${ring(12.8, 8, 0.5)}`,
  pause: 'M5.5 3.5v9M10.5 3.5v9',
  play: 'M5 3v10l8-5z',
  plus: 'M8 3v10M3 8h10',
  ring: ring(8, 8, 4.5),
  search: `${ring(7, 7, 4.3)}M10.3 10.3 13.5 13.5`,
  shield: 'M8 1.8 3 3.6V8c0 3 2.2 5 5 6.2C10.8 13 13 11 13 8V3.6z',
  stop: 'M4.5 4.5h7v7h-7z',
  terminal: 'm3 4.5 3.5 3.5L3 11.5M8.5 12H13',
  thought: 'M6.2 14h3.6M6 11.5c0-2-2-2.4-2-5.5a4 4 0 0 1 8 0c0 3.1-2 3.5-2 5.5z',
  tool: 'M8 1.8 2.5 5v6L8 14.2 13.5 11V5zM2.5 5 8 8l5.5-3M8 8v6',
  warning: 'M8 2.2 1.8 13.2h12.4zM8 6.5v3M8 11.3v.1',
} as const;

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }): ReactNode {
  return (
    <svg className="icon" data-icon={name} viewBox="0 0 16 16" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}

interface IconButtonProps extends ComponentProps<'button'> {
  icon: IconName;
  label: string;
  /** Its shortcut, for the tooltip. */
  keys?: string;
}

export function IconButton({
  icon,
  label,
  keys,
  className = '',
  ...rest
}: IconButtonProps): ReactNode {
  const title = keys ? `${label} (${keys})` : label;
  return (
    <button
      type="button"
      className={`icon-button ${className}`}
      aria-label={label}
      title={title}
      {...rest}
    >
      <Icon name={icon} />
    </button>
  );
}
