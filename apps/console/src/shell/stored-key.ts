import { useSyncExternalStore } from 'react';

const ITEM = 'readback.key';
const changes = new EventTarget();

/** Keeps a key for this tab, or for the browser if `lasting`. Without a key, it signs out. */
export function storeKey(key?: string, lasting = false): void {
  for (const storage of [sessionStorage, localStorage]) storage.removeItem(ITEM);
  if (key) (lasting ? localStorage : sessionStorage).setItem(ITEM, key);
  changes.dispatchEvent(new Event('change'));
}

function subscribe(listener: () => void) {
  changes.addEventListener('change', listener);
  return () => changes.removeEventListener('change', listener);
}

export const useStoredKey = (): string | null =>
  useSyncExternalStore(subscribe, () => sessionStorage.getItem(ITEM) ?? localStorage.getItem(ITEM));

/** Signs this tab in with the key of a link that ends in `#key=...`, and takes the key out of the address. */
export function watchAddressForKey(): void {
  const take = () => {
    const key = new URLSearchParams(location.hash.slice(1)).get('key');
    if (!location.hash.startsWith('#key=') || !key) return;
    history.replaceState(null, '', '#/');
    sessionStorage.setItem(ITEM, key);
    changes.dispatchEvent(new Event('change'));
  };
  take();
  addEventListener('hashchange', take);
}
