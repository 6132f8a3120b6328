// What the browser tests share: a played match, and its pages in Chromium. tools/qa/check-inspector sets the environment.
import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';

function setting(name) {
    assert.ok(process.env[name], `${name} is not set; run tools/qa/check-inspector`);
    return process.env[name];
}

export const inMatch = (name) => join(setting('SHEAF_MATCH'), name);
export const traceOf = (side) => inMatch(`${side}.trace.jsonl`);
export const recordsOf = (side) =>
    readFileSync(traceOf(side), 'utf8')
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line));
export const dumpOf = (side) => JSON.parse(readFileSync(inMatch(`${side}.state.json`), 'utf8'));

/** Runs a command line as a user would: in the folder of the traces, with `sheaf-trace` on the path. */
export function shell(command) {
    const env = { ...process.env, PATH: `${dirname(setting('SHEAF_TRACE'))}${delimiter}${process.env.PATH}` };
    return spawnSync(command, { shell: true, cwd: inMatch(''), env, encoding: 'utf8' });
}

export const browser = await chromium.launch({ executablePath: setting('SHEAF_CHROMIUM'), args: ['--disable-gpu'] });
const pageFiles = new Map();

function pageFile(traceArguments) {
    const key = traceArguments.join('\n');
    if (!pageFiles.has(key)) {
        pageFiles.set(key, inMatch(`page-${pageFiles.size}.html`));
        execFileSync(setting('SHEAF_TRACE'), ['html', ...traceArguments, '-o', pageFiles.get(key)]);
    }
    return pageFiles.get(key);
}

/** Runs `sheaf-trace html`, and gives `use` the page. It fails on any error, dialog or request that the page causes. */
export async function withPage(traceArguments, use, viewport = { width: 1440, height: 900 }) {
    const url = pathToFileURL(pageFile(traceArguments)).href;
    const page = await browser.newPage({ viewport, offline: true });
    const incidents = [];
    page.on('console', (message) => incidents.push(`console: ${message.text()}`));
    page.on('pageerror', (error) => incidents.push(`error: ${error.stack}`));
    page.on('dialog', (dialog) => incidents.push(`dialog: ${dialog.message()}`) && dialog.dismiss());
    page.on('request', (request) => request.url().split('#')[0] !== url && incidents.push(`request: ${request.url()}`));
    try {
        await page.goto(url);
        assert.deepEqual(incidents, []);
        await use(page);
        assert.deepEqual(incidents, []);
    } finally {
        await page.close();
    }
}

export async function goTo(page, name, tick) {
    await page.locator('.lane-label', { hasText: name }).click();
    await page.fill('#tick', String(tick));
    await page.press('#tick', 'Enter');
}

/** The texts of the cells of each row. */
export function table(page, selector) {
    return page.$$eval(selector, (rows) => rows.map((row) => [...row.children].map((cell) => cell.textContent)));
}

/** The graph's rows by `GUID` or `GUID.property`. */
export async function graphOf(page) {
    return new Map(
        await page.$$eval('#graph-rows [data-key]', (rows) =>
            rows.map((row) => {
                const note = row.children[2].querySelector('.note')?.textContent ?? '';
                const [name, server, noted] = [...row.children].map((cell) => cell.textContent);
                const client = noted.slice(0, noted.length - note.length);
                return [row.dataset.key, { name, server, client, note, differs: row.classList.contains('differs') }];
            }),
        ),
    );
}
