const RING = 'M8 1.75a6.25 6.25 0 1 0 0 12.5 6.25 6.25 0 0 0 0-12.5z';

const PATHS = {
  supported: `${RING}M5.3 8.2l1.9 1.9 3.5-4`,
  contradicted: 'M5.4 1.75h5.2l3.65 3.65v5.2l-3.65 3.65H5.4L1.75 10.6V5.4zM5.9 5.9l4.2 4.2m0-4.2-4.2 4.2',
  uncertain: 'M8 2 14.5 13.5h-13zM8 6.5v3m0 2v.01',
  unchecked: `${RING}M5.5 8h5`,
  overview: 'M2 2h5v7H2zM9.5 2H14v4H9.5zM9.5 8.5H14V14H9.5zM2 11.5h5V14H2z',
  claim: 'M2 3h12v8H8.5L5 14v-3H2zM5 6h6M5 8.3h3.5',
  run: 'M4 4.5v7M4 1.5a1.5 1.5 0 1 0 0 3 1.5 1.5 0 0 0 0-3zM4 11.5a1.5 1.5 0 1 0 0 3 1.5 1.5 0 0 0 0-3zM8.5 3H14M8.5 8H12M8.5 13H14',
  question: `${RING}M6.2 6.3a1.85 1.85 0 1 1 2.7 1.65c-.6.3-.9.6-.9 1.25M8 11.3v.01`,
  packet: 'M2 2v12h12M5.5 11V8M8.75 11V4.5M12 11V6.5',
  trail: 'M3 1.75h10v12.5l-2.5-1.5-2.5 1.5-2.5-1.5-2.5 1.5zM5.75 5.25h4.5M5.75 8.25h4.5',
  clock: `${RING}M8 4.75V8l2.25 1.5`,
  replay: 'M2.2 6.5A6 6 0 1 1 2.8 11M2 2.75v3.75h3.75',
  control: 'M8 1.5 13.5 3.5v4c0 3.4-2.2 5.8-5.5 7-3.3-1.2-5.5-3.6-5.5-7v-4zM5.75 8l1.6 1.6 3-3.35',
  key: 'M5 8a3 3 0 1 0 0 6 3 3 0 0 0 0-6zM7.2 8.8 13.5 2.5M11.5 4.5l2 2M9.5 6.5 11 8',
  graph: 'M1.5 6h4v4h-4zM10.5 2h4v4h-4zM10.5 10h4v4h-4zM5.5 8H8m2.5-4H8v8h2.5',
  observed:
    'M1.2 8C2.7 5 5 3.5 8 3.5S13.3 5 14.8 8C13.3 11 11 12.5 8 12.5S2.7 11 1.2 8zM8 6a2 2 0 1 0 0 4 2 2 0 0 0 0-4z',
  reported: 'M6.5 8.5h-4v-4h4v4.5c0 1.8-1 2.8-3 3.2M13.5 8.5h-4v-4h4v4.5c0 1.8-1 2.8-3 3.2',
  theme: `${RING}M8 1.75v12.5M8 5l3-2.3M8 8.5l5.3-3.7M8 12l6.2-4.3`,
  leave: 'M6.5 2.5h-4v11h4M10.5 5l3 3-3 3M13.5 8H6',
  search: 'M7 2.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9zM10.4 10.4 14 14',
  right: 'M6 3.5 10.5 8 6 12.5',
  arrow: 'M2.5 8h11M9.5 4l4 4-4 4',
  plus: 'M8 3.5v9M3.5 8h9',
  close: 'M4 4l8 8m0-8-8 8',
  check: 'M3.5 8.5l3 3 6-7',
  copy: 'M5.5 5.5h8v8h-8zM10.5 5.5v-3h-8v8h3',
  download: 'M8 2v8.5M4.5 7 8 10.5 11.5 7M2.5 13.5h11',
  file: 'M3.5 1.75h5.5l3.5 3.5v9h-9zM9 1.75v3.5h3.5',
  call: 'M2.5 4.5 6 8l-3.5 3.5M8 12h5.5',
  person: 'M8 2.5a2.75 2.75 0 1 0 0 5.5 2.75 2.75 0 0 0 0-5.5zM2.75 14c.5-2.4 2.4-3.75 5.25-3.75s4.75 1.35 5.25 3.75',
  agent: 'M3 5h10v8.5H3zM8 5V2M6 8.5v1m4-1v1',
  unbound: 'M6.5 4.5 8 3a3.5 3.5 0 0 1 5 5l-1.5 1.5M9.5 11.5 8 13a3.5 3.5 0 0 1-5-5l1.5-1.5M2.5 2.5l11 11',
  dot: 'M8 6.5a1.5 1.5 0 1 0 0 3 1.5 1.5 0 0 0 0-3z',
};

export type IconName = keyof typeof PATHS;

/** Decoration: a word beside it, or its button's label, carries the meaning. */
export const Icon = ({ name }: { name: IconName }) => (
  <svg className="icon" viewBox="0 0 16 16" aria-hidden>
    <path d={PATHS[name]} />
  </svg>
);
