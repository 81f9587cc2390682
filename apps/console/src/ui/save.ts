const KEEP_URL_MS = 60_000;

/** Offers data as a download. Its type is dropped, so that the browser never renders it as a page of this origin. */
export function save(data: BlobPart, name: string): void {
  const href = URL.createObjectURL(new Blob([data], { type: 'application/octet-stream' }));
  Object.assign(document.createElement('a'), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEEP_URL_MS);
}
