const PATHS = {
  check: "M3.5 8.5l3 3 6-7",
  close: "M4 4l8 8M12 4l-8 8",
  code: "M5.5 4.5L2 8l3.5 3.5M10.5 4.5L14 8l-3.5 3.5",
  copy: "M5.5 5.5h8v8h-8zM2.5 10.5v-8h8",
  error: "M8 14A6 6 0 108 2a6 6 0 000 12zM8 5v3.5M8 11v.01",
  fit: "M2.5 6V2.5H6M10 2.5h3.5V6M13.5 10v3.5H10M6 13.5H2.5V10",
  lasso: "M4.5 10.5C1 8.5 2 3 8 3c7 0 7.5 7.5 0 8M6.2 12.3a1.4 1.4 0 10-.01 0c0 1-.7 1.7-2 2",
  minus: "M3.5 8h9",
  pan: "M8 2v12M2 8h12M6.3 3.7L8 2l1.7 1.7M6.3 12.3L8 14l1.7-1.7M3.7 6.3L2 8l1.7 1.7M12.3 6.3L14 8l-1.7 1.7",
  plus: "M3.5 8h9M8 3.5v9",
  save: "M8 2.5v7.5M5 7.2l3 3 3-3M3 13h10",
  share: "M6.5 3.5H3V13h9.5V9.5M9 2.5h4.5V7M13.5 2.5l-6 6",
  success: "M8 14A6 6 0 108 2a6 6 0 000 12zM5.5 8.2l1.8 1.8 3.2-3.7",
  warning: "M8 2.5l6 10.5H2zM8 6.7v2.6M8 11.2v.01",
};

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }) {
  return (
    <svg class="iw-icon" viewBox="0 0 16 16" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}
