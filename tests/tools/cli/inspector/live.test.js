// The live page, in Chromium, against a real server with real bots. What is expected comes from the server's console.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { test } from 'node:test';
import { browser, graphOf } from './inspector.js';

const programs = [];

/** Starts one of Sheaf's programs. `until` waits for a match in what it prints after the last match. */
function start(name, ...flags) {
    assert.ok(process.env.SHEAF_BIN, 'SHEAF_BIN is not set; run tools/qa/check-inspector');
    const child = spawn(join(process.env.SHEAF_BIN, name), flags);
    programs.push(child);
    let [output, log] = ['', ''];
    child.stdout.setEncoding('utf8').on('data', (text) => (output += text));
    child.stderr.setEncoding('utf8').on('data', (text) => (log += text));
    const ended = once(child, 'close');
    async function until(pattern) {
        for (;;) {
            const found = pattern.exec(output);
            if (found) {
                output = output.slice(found.index + found[0].length);
                return found;
            }
            const hasEnded = await Promise.race([once(child.stdout, 'data').then(() => false), ended]);
            assert.ok(!hasEnded, `${name} ended without ${pattern}:\n${output}\n${log}`);
        }
    }
    /** The answer to a console command, which ends where that of an unknown one begins. */
    async function ask(command) {
        child.stdin.write(`${command}\nend-of-answer\n`);
        return (await until(/^([^]*?)\n?error: unknown command "end-of-answer".*\n/))[1];
    }
    return { child, ended, until, ask };
}

async function startServer(address, ...flags) {
    const server = start('sheaf-server', '--port', '0', '--seed', '7', '--inspect', address, ...flags);
    const [, game, url] = await server.until(/listening on (.*)\n[^]*inspector on (.*)\n/);
    return { ...server, url, addBot: (name) => start('sheaf-client', '--connect', game, '--name', name, '--bot') };
}

/** Opens a page, and fails on any error or dialog, and on any request to another origin. */
async function withLivePage(url, use) {
    const page = await browser.newPage({ viewport: { width: 1360, height: 800 } });
    page.setDefaultTimeout(90_000);
    const incidents = [];
    page.on('console', (message) => {
        if (!message.text().startsWith('Failed to load resource')) incidents.push(`console: ${message.text()}`);
    });
    page.on('pageerror', (error) => incidents.push(`error: ${error.stack}`));
    page.on('dialog', (dialog) => incidents.push(`dialog: ${dialog.message()}`) && dialog.dismiss());
    page.on('request', (request) => {
        if (new URL(request.url()).origin !== new URL(url).origin) incidents.push(`request: ${request.url()}`);
    });
    try {
        await page.goto(url);
        await use(page);
    } finally {
        await page.close();
        assert.deepEqual(incidents, []);
    }
}

const stateIs = (page, word) => page.locator('#live-state', { hasText: word }).waitFor();
const tickOf = async (page) => Number(await page.inputValue('#tick'));
const rangeOf = async (page) => (await page.textContent('#range')).match(/\d+/g).map(Number);
const laneOf = (page, name) => page.locator('.lane-label', { hasText: name });

/** Waits until the number that an element's value or text starts with has reached `least`. */
function reaches(page, selector, least) {
    const hasReached = ([box, goal]) => Number(/\d+/.exec(box.value ?? box.textContent)?.[0]) >= goal;
    return page.$(selector).then((box) => page.waitForFunction(hasReached, [box, least]));
}

async function pause(page) {
    await page.click('#live-follow');
    await stateIs(page, 'Paused');
}

async function photograph(page, name) {
    const folder = process.env.SHEAF_SCREENSHOTS;
    if (folder) await page.screenshot({ path: join(folder, `${name}.png`) });
}

try {
    const server = await startServer('127.0.0.1:0', '--tick-rate', '20', '--link', 'loss=8%,delay=30ms');

    await test('the page follows a match as players join, and pauses while the match goes on', () =>
        withLivePage(server.url, async (page) => {
            await stateIs(page, 'Live');
            await page.locator('#graph-rows', { hasText: 'ScoreSubsystem' }).waitFor();
            for (const name of ['ada', 'bob']) {
                server.addBot(name);
                await laneOf(page, name).waitFor();
            }
            await page.locator('#live-text', { hasText: '2 clients' }).waitFor();
            await reaches(page, '#tick', (await tickOf(page)) + 30);

            await pause(page);
            const [tick, graph] = [await tickOf(page), await graphOf(page)];
            await reaches(page, '#live-text', tick + 45);
            assert.equal(await tickOf(page), tick);
            assert.deepEqual(await graphOf(page), graph);

            await page.keyboard.press('n');
            await stateIs(page, 'Live');
            await reaches(page, '#tick', tick + 45);
            await page.click('#zoom-in');
            await reaches(page, '#tick', (await tickOf(page)) + 10);
            await page.keyboard.press('ArrowLeft');
            await stateIs(page, 'Paused');
        }));

    await test("a row's why is the console's answer, for the chosen tick and client", () =>
        withLivePage(server.url, async (page) => {
            await laneOf(page, 'bob').click();
            await pause(page);
            for (const [row, verdict] of [
                [page.locator('[data-key$=".seconds_left"]'), /seconds_left/],
                [page.locator('[data-key]', { hasText: 'RefereeSubsystem' }), /server.only/],
            ]) {
                await row.hover();
                await row.getByRole('button', { name: 'why' }).click();
                await page.locator('#why-answer', { hasText: verdict }).waitFor();
                const [, question, tick] = /^(.*) for bob, tick (\d+)$/.exec(await page.textContent('#why-of'));
                assert.equal(Number(tick), await tickOf(page));
                assert.deepEqual(
                    await page.locator('#why-answer div').allTextContents(),
                    (await server.ask(`why ${question} --client bob --at ${tick}`)).split('\n'),
                );
            }
            await page.click('#live-follow');
            await reaches(page, '#tick', (await tickOf(page)) + 20);
            await page.locator('#bunches .row', { hasText: 'ArenaPawn' }).first().waitFor();
            await page.$eval('#graph-rows', (rows) => rows.scrollTo(0, 0));
            await photograph(page, 'live-inspector');
        }));

    await test("the graph has the server's current values, and names stay text", () =>
        withLivePage(server.url, async (page) => {
            const name = '<img src=x> "eve"';
            const eve = server.addBot(name);
            await laneOf(page, name).waitFor();
            assert.equal(await page.locator('img').count(), 0);
            await page.fill('#graph-filter', 'seconds_left');
            const shown = page.locator('#graph-rows [data-key$=".seconds_left"] > :nth-child(2)');
            await shown.waitFor();
            const path = (await page.getAttribute('#graph-rows [title*=RoundSubsystem]', 'title')).split('\n')[0];
            const before = await shown.textContent();
            await shown.filter({ hasNotText: new RegExp(`^${before}$`) }).waitFor();
            await pause(page);
            const answer = await server.ask(`why ${path}.seconds_left --client ada --at ${await tickOf(page)}`);
            assert.equal(
                await shown.textContent(),
                [...answer.matchAll(/The server .* seconds_left = (\d+)/g)].at(-1)[1],
            );

            assert.equal(await server.ask(`kick ${name}`), `kicked ${name}`);
            await eve.ended;
            await page.locator('#live-text', { hasText: '2 clients' }).waitFor();
        }));

    await test("the Managers have time and bytes, under the names of the console's profile", () =>
        withLivePage(`${server.url}/#tab=managers`, async (page) => {
            await page.locator('#profile-summary', { hasText: /last \d\d+ ticks/ }).waitFor();
            await page.locator('[data-key="MatchManager/RoundSubsystem"] .bytes', { hasText: /[1-9]/ }).waitFor();
            await page.selectOption('#profile-order', 'bytes');
            const rows = await page.$$eval('#profile-rows > :not(.total)', (all) =>
                all.map((row) => [row.dataset.key, ...[...row.children].slice(1).map((cell) => cell.textContent)]),
            );
            const [name, time, bytes] = rows[0];
            assert.equal(name, 'ArenaPawn');
            assert.ok(parseFloat(time) > 0 && parseFloat(bytes) > 1, `${time} and ${bytes}`);
            assert.equal(rows.find(([key]) => key === 'MatchManager/RefereeSubsystem')[2], '0 B');

            const profile = await server.ask('profile');
            await server.ask('profile off');
            const subsystems = rows.map(([key]) => key).filter((key) => key.includes('/'));
            assert.deepEqual(subsystems.sort(), profile.match(/(?<= )[A-Z]\w+\/[A-Z]\w+$/gm).sort());
        }));

    await test('a paused spot has an address, and leads to earlier ticks and to one connection', () =>
        withLivePage(server.url, async (page) => {
            await laneOf(page, 'ada').click();
            await pause(page);
            await page.click('#next-loss');
            const tick = await tickOf(page);
            await page.waitForURL(new RegExp(`\\?paused#.*tick=${tick}&`));
            await page.reload();
            await stateIs(page, 'Paused');
            assert.equal(await tickOf(page), tick);
            assert.equal(await page.textContent('#packets .selected .tag'), 'lost');

            const [, last] = await rangeOf(page);
            await reaches(page, '#live-text', last + 30);
            await page.click('#live-later');
            await reaches(page, '#tick', tick + 16);
            await stateIs(page, 'Paused');

            const bobs = () => laneOf(page, 'bob').textContent();
            const all = await bobs();
            await page.check('#live-one-lane');
            await laneOf(page, 'bob').filter({ hasNotText: all }).waitFor();
            assert.match(await bobs(), /↓ 0 B\/s/);
            assert.doesNotMatch(await laneOf(page, 'ada').textContent(), /↓ 0 B\/s/);
        }));

    await test("another site's page can neither read the inspector nor frame it", async () => {
        const site = createServer((_, response) => response.setHeader('Content-Type', 'text/html').end('<p>Hello'));
        await once(site.listen(0, '127.0.0.1'), 'listening');
        const page = await browser.newPage();
        try {
            await page.goto(`http://localhost:${site.address().port}/`);
            const refusal = page.waitForResponse(`${server.url}/feed`);
            const outcomes = await page.evaluate(async (url) => {
                const attempts = [
                    globalThis.fetch(`${url}/`),
                    globalThis.fetch(`${url}/status`, { headers: { 'X-Sheaf-Inspector': '1' } }),
                ];
                const frame = Object.assign(globalThis.document.createElement('iframe'), { src: `${url}/feed` });
                globalThis.document.body.append(frame);
                return (await Promise.allSettled(attempts)).map(({ status }) => status);
            }, server.url);
            assert.deepEqual(outcomes, ['rejected', 'rejected']);
            assert.equal((await refusal).status(), 403);
        } finally {
            await page.close();
            site.close();
            site.closeAllConnections();
        }
    });

    await test('the page says when the server has gone, keeps its match, and offers the next one', () =>
        withLivePage(server.url, async (page) => {
            await laneOf(page, 'ada').click();
            const row = page.locator('[data-key$=".seconds_left"]');
            server.child.stdin.write('quit\n');
            assert.deepEqual(await server.ended, [0, null]);
            await stateIs(page, 'Gone');
            assert.match(await page.textContent('#live-text'), /^The server has gone/);
            await page.keyboard.press('ArrowLeft');
            await row.hover();
            await row.getByRole('button', { name: 'why' }).click();
            await page.locator('#why-answer', { hasText: 'The server has gone' }).waitFor();

            const next = await startServer(new URL(server.url).host);
            await page.locator('#live-text', { hasText: 'a new one' }).waitFor();
            assert.equal(await laneOf(page, 'ada').count(), 1);
            await page.click('#live-follow');
            await stateIs(page, 'Live');
            next.addBot('cy');
            await laneOf(page, 'cy').waitFor();
            assert.equal(await laneOf(page, 'ada').count(), 0);
        }));

    await test('the page loads earlier ticks than it has, and says when the console drops the buffer', async () => {
        const fast = await startServer('127.0.0.1:0', '--tick-rate', '240');
        for (const name of ['ada', 'bob']) fast.addBot(name);
        await withLivePage(fast.url, async (page) => {
            // A page that opens now gets only the newest ticks, once there are enough.
            for (await stateIs(page, 'Live'); await page.isDisabled('#live-earlier'); await stateIs(page, 'Live')) {
                await reaches(page, '#tick', (await tickOf(page)) + 240);
                await page.reload();
            }
            await pause(page);
            await page.click('#zoom-fit');
            const [first] = await rangeOf(page);
            await page.click('#live-earlier');
            await page.locator('#range', { hasNotText: `ticks ${first} ` }).waitFor();
            const [from, to] = await rangeOf(page);
            assert.ok(from < first && to <= first, `${from} to ${to}, before ${first}`);
            assert.equal(await tickOf(page), first - 1);

            await fast.ask('trace buffer off');
            await page.click('#live-follow');
            await page.locator('#live-text', { hasText: 'trace buffer SECONDS' }).waitFor();
            await fast.ask('trace buffer 60');
            await stateIs(page, 'Live');
            await reaches(page, '#range', first);
            await page.goto(`${fast.url}/?paused#tick=1`);
            await page.locator('#live-text', { hasText: 'no longer has the ticks before' }).waitFor();
        });
    });
} finally {
    for (const child of programs) child.kill('SIGKILL');
    await browser.close();
}
