const ITEM = 'readback.theme';

/** Applies the theme that was chosen. Until one is, the system's holds. */
export function applyTheme(): void {
  document.documentElement.style.colorScheme = localStorage.getItem(ITEM) ?? '';
}

export function switchTheme(): void {
  const system = matchMedia('(prefers-color-scheme: dark)').matches ? 'dark' : 'light';
  if ((localStorage.getItem(ITEM) ?? system) === system) {
    localStorage.setItem(ITEM, system === 'dark' ? 'light' : 'dark');
  } else localStorage.removeItem(ITEM);
  applyTheme();
}
