import axe from 'axe-core';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { type Browser, type BrowserContextOptions, chromium, type Locator, type Page } from 'playwright-core';
import { eventually } from '../../testing/eventually';

const NAMES = ['chromium', 'chromium-browser', 'google-chrome'];
const PATIENCE_MS = 45_000;

export const PHONE = { width: 375, height: 740 };

function executablePath(): string {
  const onPath = (process.env.PATH ?? '').split(delimiter).flatMap((folder) => NAMES.map((name) => join(folder, name)));
  const found = process.env.READBACK_TEST_BROWSER ?? onPath.find((path) => existsSync(path));
  if (found) return found;
  throw new Error('Chromium is not on the PATH. Run infra/install-browser.sh, or name one in READBACK_TEST_BROWSER.');
}

/**
 * One Chromium for a test file. Whatever else it asserts, a test fails if a page throws, opens a dialog, breaks the
 * content security policy or asks another origin for anything.
 */
export function useBrowser() {
  let browser: Browser;
  const faults: string[] = [];
  beforeAll(async () => {
    browser = await chromium.launch({ executablePath: executablePath(), args: ['--disable-gpu', '--disable-quic'] });
  });
  afterAll(() => browser?.close());
  afterEach(async () => {
    await Promise.all(browser.contexts().map((context) => context.close()));
    expect(faults.splice(0)).toEqual([]);
  });

  return async function open(url: string, options: BrowserContextOptions = {}): Promise<Page> {
    const page = await browser.newPage({ viewport: { width: 1280, height: 900 }, timezoneId: 'UTC', ...options });
    page.setDefaultTimeout(PATIENCE_MS);
    page.on('pageerror', (error) => faults.push(`threw: ${error.stack}`));
    page.on('dialog', (dialog) => faults.push(`opened a dialog: ${dialog.message()}`));
    page.on(
      'console',
      (message) => /Content.Security.Policy|Trusted/i.test(message.text()) && faults.push(message.text()),
    );
    page.on('request', (request) => {
      if (new URL(request.url()).origin !== new URL(url).origin) faults.push(`asked for ${request.url()}`);
    });
    await page.goto(url);
    return page;
  };
}

/** The link that signs a tab in with an Api's key. */
export const linkOf = ({ url, key }: { url: string; key?: string }) => `${url}/#key=${key}`;

/** Waits until the text of the first match has what is wanted. */
export async function shows(locator: Locator, wanted: string | RegExp): Promise<void> {
  const read = async () => (await locator.allInnerTexts())[0]?.replace(/\s+/g, ' ') ?? '';
  await eventually(
    read,
    (text) => (typeof wanted === 'string' ? text.includes(wanted) : wanted.test(text)),
    PATIENCE_MS,
  );
}

export const counts = (locator: Locator, wanted: number) =>
  eventually(
    () => locator.count(),
    (count) => count === wanted,
    PATIENCE_MS,
  );

export const panel = (page: Page, name: string) => page.getByRole('region', { name, exact: true });
export const button = (scope: Page | Locator, name: string | RegExp) =>
  scope.getByRole('button', { name, exact: true });
export const link = (scope: Page | Locator, name: string | RegExp) => scope.getByRole('link', { name, exact: true });
export const rows = (page: Page) => page.locator('main tbody tr');

export async function section(page: Page, name: string): Promise<void> {
  await link(page.getByRole('navigation'), name).click();
  await page.getByRole('heading', { level: 1, name, exact: true }).waitFor();
}

/** Goes to a fragment, and waits until the page shows a text and has nothing left to load. */
export async function visit(page: Page, fragment: string, wanted: string | RegExp): Promise<void> {
  await page.evaluate((hash) => void (location.hash = hash), fragment);
  await shows(page.locator('body'), wanted);
  await counts(page.locator('[aria-busy]'), 0);
}

/** What axe finds against WCAG 2.2 A and AA and its own best practices, or against the given rules. */
export async function violations(page: Page, rules?: string[]): Promise<string[]> {
  if (!(await page.evaluate('"axe" in window'))) await page.evaluate(axe.source);
  const runOnly = rules ?? ['wcag2a', 'wcag2aa', 'wcag21a', 'wcag21aa', 'wcag22aa', 'best-practice'];
  const options = { runOnly, preload: false, resultTypes: ['violations'] };
  const found = (await page.evaluate(`axe.run(${JSON.stringify(options)})`)) as axe.AxeResults;
  return found.violations.map(({ id, nodes }) => `${id}: ${nodes[0]!.html} ${nodes[0]!.failureSummary}`);
}

/** By how many pixels the page is wider than its window. */
export const overflow = (page: Page) =>
  page.evaluate(() => Math.max(0, document.documentElement.scrollWidth - innerWidth));
