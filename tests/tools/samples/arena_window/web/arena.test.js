// The arena's page in Chromium, as `tools/run --web` serves it. `tools/check-platforms browser` runs this.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createRequire } from 'node:module';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { test } from 'node:test';

const root = new URL('../../../../../', import.meta.url);
const { chromium } = createRequire(new URL('tests/tools/cli/inspector/', root))('playwright-core');
const options = { timeout: 60_000 };

/** Starts a program of the project. `line` waits for the next line of its output that matches, and gives a group. */
function start(program, ...flags) {
    const child = spawn(new URL(program, root).pathname, flags, { stdio: ['pipe', 'pipe', 'inherit'] });
    const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
    const line = async (pattern) => {
        for (let next = await lines.next(); !next.done; next = await lines.next()) {
            if (pattern.test(next.value)) return next.value.match(pattern)[1];
        }
        throw new Error(`${program} ended before it printed ${pattern}`);
    };
    const ask = (command, pattern) => {
        child.stdin.write(`${command}\n`);
        return line(pattern);
    };
    return { child, line, ask };
}

/** Forwards connections to a port on loopback. `cut` breaks those that are open. */
async function startRelay(port) {
    const sockets = [];
    const relay = createServer((near) => {
        const far = connect(port, '127.0.0.1');
        sockets.push(...[near, far].map((socket) => socket.on('error', () => {})));
        near.pipe(far).pipe(near);
    });
    await once(relay.listen(0, '127.0.0.1').unref(), 'listening');
    return {
        url: `ws://127.0.0.1:${relay.address().port}`,
        sockets,
        cut: () => sockets.forEach((each) => each.destroy()),
    };
}

/** Opens the page, which then keeps in `drawn` the texts of its last frame. The test fails on any uncaught error. */
async function open(context, url) {
    const page = await browser.newPage({ viewport: { width: 1280, height: 780 } });
    const errors = [];
    page.on('pageerror', (error) => errors.push(error.stack));
    context.after(() => page.close().then(() => assert.deepEqual(errors, [])));
    await page.addInitScript(() => {
        const { fillText, setTransform } = CanvasRenderingContext2D.prototype;
        globalThis.drawn = [];
        CanvasRenderingContext2D.prototype.setTransform = function (...values) {
            globalThis.drawn = [];
            setTransform.apply(this, values);
        };
        CanvasRenderingContext2D.prototype.fillText = function (...values) {
            globalThis.drawn.push(values[0]);
            fillText.apply(this, values);
        };
    });
    await page.goto(url);
    return page;
}

const shows = (page, text) => page.waitForFunction((wanted) => globalThis.drawn.join('\n').includes(wanted), text);
const says = (page, text) => page.locator('#status', { hasText: text }).waitFor();
const photograph = (page, name) => page.screenshot({ path: join(process.env.SHEAF_SCREENSHOTS, `${name}.png`) });

const browser = await chromium.launch({ executablePath: process.env.SHEAF_CHROMIUM, args: ['--disable-gpu'] });
const run = start('tools/run', '--web');
try {
    const address = await run.line(/^Open (.*)/);
    const site = address.split('?')[0];

    await test('a player in the browser shares a match with bots on UDP, and leaves it', options, async (context) => {
        const page = await open(context, `${address}&name=you`);
        await says(page, 'Playing as you');
        for (const name of ['ada', 'bob', 'cy', 'you', 'ScoreSubsystem']) await shows(page, name);
        await page.mouse.move(200, 300);
        await page.mouse.down();
        await page.waitForFunction(() => globalThis.drawn.some((text) => / of [1-9]\d\d/.test(text)));
        await photograph(page, 'match');
        await page.keyboard.press('Escape');
        await says(page, 'Disconnected');
    });

    await test('the server follows the keys, also after a cut, and a name stays text', options, async (context) => {
        const server = start('build/bin/sheaf-server', '--no-udp', '--websocket', '127.0.0.1:0');
        context.after(() => server.child.kill());
        const relay = await startRelay(Number(await server.line(/^websocket on .*:(\d+)/)));
        const name = '<b>zoë</b>';
        const page = await open(context, `${site}?server=${relay.url}&name=${encodeURIComponent(name)}`);
        await says(page, `Playing as ${name}`);

        const level = await server.ask('status', /^level: (.*)/);
        const pawn = `ArenaPawn_${await server.ask('tree', /ArenaPawn #(\d+)/)}`;
        const north = async () => JSON.parse(await server.ask(`get arena/${level}/${pawn}.location`, /^(\[.*)/))[1];
        const walk = async (key, direction) => {
            const from = await north();
            await page.keyboard.down(key);
            while (((await north()) - from) * direction < 1);
            await page.keyboard.up(key);
        };
        await walk('w', 1);
        relay.cut();
        await walk('s', -1);
        assert.ok(relay.sockets.length > 2);

        // A hidden page gets no animation frames.
        await page.evaluate(() => {
            Object.defineProperty(globalThis.document, 'hidden', { value: true });
            globalThis.requestAnimationFrame = () => 0;
        });
        await walk('w', 1);

        server.child.stdin.write(`kick ${name}\n`);
        await says(page, /Disconnected: .*kicked/);
    });

    await test('a page without a server says so', options, async (context) => {
        const closed = createServer((socket) => socket.destroy());
        await once(closed.listen(0, '127.0.0.1').unref(), 'listening');
        const authority = `127.0.0.1:${closed.address().port}`;
        await says(await open(context, `${site}?server=ws://${authority}`), `no server answered at ${authority}`);
        await says(await open(context, `${site}?server=wss://${authority}`), `no server answered at ${authority}`);
        await says(await open(context, `${site}?server=http://${authority}`), 'it is not ws://HOST:PORT');
        await says(await open(context, site), 'Add ?server=');
    });
} finally {
    run.child.kill();
    await browser.close();
}
