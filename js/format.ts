/** Numbers as people read them. */

const WHOLE = new Intl.NumberFormat("en-US");
const THREE_DIGITS = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 3 });

export const count = (value: number): string => WHOLE.format(value);

export const plural = (value: number, noun: string): string => `${count(value)} ${noun}${value === 1 ? "" : "s"}`;

export const short = (value: number): string => (Number.isNaN(value) ? "missing" : THREE_DIGITS.format(value));

/** Never rounds a part up to the whole, or down to nothing. */
export function percent(share: number): string {
  if (share > 0.995 && share < 1 - 1e-6) return ">99%";
  return share > 0 && share < 0.005 ? "<1%" : `${Math.round(share * 100)}%`;
}

export const duration = (seconds: number): string =>
  seconds < 90 ? `${Math.max(1, Math.round(seconds))} s` : `${Math.round(seconds / 60)} min`;

export const capitalised = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);
