// The page of a real match over a lossy link. What is expected comes from the match's own traces and dumps.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { test } from 'node:test';
import { browser, dumpOf, goTo, graphOf, recordsOf, table, traceOf, withPage } from './inspector.js';

const allTraces = ['server', 'ada', 'bob'].map(traceOf);
const [server, ada] = ['server', 'ada'].map(recordsOf);
const { conn } = ada.find((record) => record.type === 'bunch');
const sent = (records, type) => records.filter((record) => record.type === type && record.dir === 'send');
const toAda = sent(server, 'bunch').filter((bunch) => bunch.conn === conn);
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
const score = dumpOf('server').objects.find((object) => object.class === 'ScoreSubsystem');
const lastTick = Math.max(...server.map((record) => record.tick ?? 0));

await test('the timeline marks losses, and zooms, pans and picks a tick', () =>
    withPage(allTraces, async (page) => {
        assert.deepEqual((await page.locator('.lane .name').allTextContents()).sort(), ['ada', 'bob']);
        const lane = page.locator('.lane', { hasText: 'ada' });
        const losses = [server, ada].map(
            (records) => records.filter((record) => record.event === 'packet_lost' && record.conn === conn).length,
        );
        assert.ok(losses.every((count) => count > 0));
        assert.deepEqual((await lane.locator('.losses').allTextContents()).map(parseFloat), losses);
        const colours = await lane.locator('canvas').evaluate((canvas) => {
            const { data } = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height);
            return [...new Set(new Uint32Array(data.buffer))];
        });
        for (const colour of [0xfff0a058, 0xffa0b83f, 0xff6c62f4])
            assert.ok(colours.includes(colour), colour.toString(16));

        const range = async () => (await page.textContent('#range')).match(/\d+/g).map(Number);
        const [first, last] = await range();
        assert.equal(last, lastTick);
        await lane.locator('canvas').click();
        assert.ok(Math.abs(Number(await page.inputValue('#tick')) - (first + last) / 2) <= 1);
        await page.mouse.wheel(0, -100);
        await page.locator('#range', { hasNotText: `ticks ${first} ` }).waitFor();
        await page.click('#zoom-in');
        const [from, to] = await range();
        assert.ok(to - from < (last - first) / 2);
        await lane.locator('canvas').dragTo(lane.locator('canvas'), { targetPosition: { x: 100, y: 30 } });
        assert.ok((await range())[0] > from);
        await page.click('#zoom-fit');
        assert.deepEqual(await range(), [first, last]);
        await page.click('#next-loss');
        assert.equal(await page.textContent('#packets .selected .tag'), 'lost');
    }));

await test('a tick leads to a packet, a bunch, a block and its bits', () =>
    withPage(allTraces, async (page) => {
        const bunch = toAda.find((each) =>
            each.blocks.some((block) => block.guid === score.guid && block.properties.total),
        );
        const siblings = toAda.filter((each) => each.packet === bunch.packet);
        await goTo(page, 'ada', bunch.tick);
        await page.locator('#packets .row:has(.down)').getByText(String(bunch.packet), { exact: true }).click();
        assert.deepEqual(
            await page.locator('#bunches .size').allTextContents(),
            siblings.map(({ bits }) => `${bits} b`),
        );
        await page.locator('#bunches .row').nth(siblings.indexOf(bunch)).click();
        assert.deepEqual(
            await page.locator('#blocks .guid').allTextContents(),
            bunch.blocks.map(({ guid }) => ` #${guid}`),
        );

        const bits = bunch.hex
            .match(/../g)
            .flatMap((byte) => [...parseInt(byte, 16).toString(2).padStart(8, '0')].reverse());
        assert.equal((await page.locator('.digits').allTextContents()).join(''), bits.slice(0, bunch.bits).join(''));
        assert.equal(sum((await page.locator('#legend .mono').allTextContents()).map(Number)), bunch.bits);

        await page
            .locator('#blocks .row', { hasText: 'ScoreSubsystem' })
            .filter({ hasText: `#${score.guid}` })
            .click();
        const own = bunch.spans.filter((span) => span.guid === score.guid);
        const lit = await page.locator('.piece:not(.dimmed) .digits').allTextContents();
        assert.equal(lit.join('').length, sum(own.map((span) => span.bits)));
        await page.locator('.piece.is-field:not(.dimmed)').first().hover();
        const field = own.find((span) => span.what === 'field');
        assert.deepEqual((await table(page, '#tip'))[0], [
            'field total',
            String(bunch.blocks.find((block) => block.guid === score.guid).properties.total),
            `#${score.guid} ${score.path}`,
            `${field.bits} bits from bit ${field.offset}`,
        ]);
    }));

await test('the graph differs while a change is on its way, and ends as the dumps do', () =>
    withPage(allTraces, async (page) => {
        await goTo(page, 'ada', lastTick);
        await page.check('#show-defaults');
        const end = await graphOf(page);
        assert.deepEqual(
            [...end].filter(([, row]) => row.differs),
            [],
        );
        for (const { guid, properties } of dumpOf('ada').objects) {
            for (const [name, value] of Object.entries(properties)) {
                const row = end.get(`${guid}.${name}`);
                assert.equal(
                    row.server.replaceAll(' ', ''),
                    JSON.stringify(value).replace(/"(\w+)":| /g, (_, key) => (key ? `${key}:` : '')),
                );
                assert.ok(
                    row.client === row.server || (row.client === '' && row.note === 'default'),
                    `${guid}.${name} is ${row.client}`,
                );
            }
        }
        for (const { guid, kind, path } of dumpOf('server').objects) {
            assert.equal(
                end.get(String(guid)).name.replace('▾', ''),
                `${kind[0].toUpperCase()}${path.split('/').at(-1)} #${guid}`,
            );
        }
        const controllers = dumpOf('server').objects.filter((object) => object.class === 'ArenaController');
        assert.deepEqual(controllers.map(({ guid }) => end.get(String(guid)).note).sort(), [
            '',
            'not relevant: rule owner only',
        ]);
        assert.ok((await page.locator('.collection').count()) > 0);

        // A pawn's move that was the tick's only one, and that ada never read.
        const read = new Set(ada.filter((record) => record.dir === 'recv').map((record) => record.packet));
        const moves = toAda.filter((bunch) => !bunch.open && bunch.blocks[0]?.properties.location && bunch.tick > 30);
        const lost = moves.find(
            (bunch) =>
                !read.has(bunch.packet) &&
                bunch.blocks[0].class === 'ArenaPawn' &&
                server.some(
                    (record) =>
                        record.type === 'change' &&
                        record.tick === bunch.tick &&
                        record.guid === bunch.actor &&
                        record.properties.location,
                ),
        );
        await goTo(page, 'ada', lost.tick);
        const row = (await graphOf(page)).get(`${lost.actor}.location`);
        assert.equal(row.server, `[${lost.blocks[0].properties.location.join(', ')}]`);
        assert.notEqual(row.client, row.server);
        assert.equal(row.note, 'in flight or lost');
        assert.ok(row.differs);
        await page.check('#only-differences');
        assert.equal(await page.locator('.property:not(.differs)').count(), 0);
    }));

await test('a range of ticks starts with the graph that the whole has there', async () => {
    const tick = lastTick - 20;
    const graphs = [];
    for (const range of [[], ['--ticks', `${tick}..${tick + 5}`]]) {
        await withPage([...allTraces, ...range], async (page) => {
            await goTo(page, 'ada', tick);
            await page.check('#show-defaults');
            graphs.push(await graphOf(page));
            if (range.length > 0) assert.equal(await page.textContent('#range'), `ticks ${tick} to ${tick + 5}`);
        });
    }
    assert.ok(graphs[0].has(`${score.guid}.total`));
    assert.deepEqual(graphs[1], graphs[0]);
});

await test("one side's trace is enough", async () => {
    for (const [side, heading] of [
        ['server', 'Sent to ada'],
        ['ada', 'ada'],
    ]) {
        await withPage([traceOf(side)], async (page) => {
            await goTo(page, 'ada', lastTick);
            assert.equal(await page.textContent('#client-side'), heading);
            assert.equal((await graphOf(page)).get(`${score.guid}.total`).client, String(score.properties.total));
            assert.match(await page.textContent('.lane.selected .losses'), /^[1-9]/);
        });
    }
});

await test('search leads to bunches and objects', () =>
    withPage(allTraces, async (page) => {
        const hits = sent(server, 'bunch').filter((bunch) =>
            bunch.blocks.some((block) => block.guid === score.guid && 'total' in block.properties),
        );
        await page.fill('#search', 'scoresubsystem.TOTAL');
        assert.equal(await page.locator('.found-bunch').count(), hits.length);
        await page.locator('.found-bunch').last().click();
        assert.equal(await page.inputValue('#tick'), String(hits.at(-1).tick));
        assert.match(await page.textContent('#blocks .selected'), /^(create)?ScoreSubsystem/);
        await page.fill('#search', `#${score.guid}`);
        await page.locator('.found-object').click();
        assert.equal(await page.getAttribute('.focused', 'data-key'), String(score.guid));
        await page.fill('#search', 'no such thing');
        assert.match(await page.textContent('#results'), /^Nothing found/);
    }));

await test('the costs rank what the spans add up to', () =>
    withPage(allTraces, async (page) => {
        await page.click('#costs-tab');
        const moves = sent(server, 'bunch').flatMap((bunch) =>
            bunch.spans.filter(
                (span) =>
                    ['field', 'spawn'].includes(span.what) &&
                    span.name === 'location' &&
                    bunch.blocks.find((block) => block.guid === span.guid).class === 'ArenaPawn',
            ),
        );
        const rows = await table(page, '#cost-rows .cost-row:not(.overhead)');
        const each = sum(moves.map((span) => span.bits)) / moves.length;
        const row = rows.find(([name]) => name === 'ArenaPawn.location');
        assert.deepEqual(row.slice(4, 6), [String(moves.length), each.toFixed(1)]);
        const shares = (ranked) => ranked.map((cells) => parseFloat(cells[3]));
        assert.deepEqual(
            shares(rows),
            shares(rows).sort((a, b) => b - a),
        );

        const bytes = sum(server.filter((record) => record.type === 'packet').map((packet) => packet.bytes));
        for (const grouping of ['kind', 'actor', 'rpc']) {
            await page.selectOption('#cost-grouping', grouping);
            const cells = (await table(page, '#cost-rows .cost-row')).flatMap((line) => line.slice(1, 3));
            assert.equal(sum(cells.map((cell) => Number(cell.replaceAll(',', '')))), bytes, grouping);
            assert.equal(
                await page.textContent('#cost-summary'),
                `${bytes.toLocaleString('en')} bytes in the ticks shown`,
            );
        }
        assert.equal((await table(page, '#cost-rows .cost-row'))[0][0], 'ArenaPawn.steer');
    }));

await test('names and strings that look like markup stay text', async () => {
    const name = '</script><!--<script><img src=x onerror=alert(1)>\u2028\u202e&amp;';
    const shown = '</script><!--<script><img src=x onerror=alert(1)>\\u2028\\u202e&amp;';
    const disguise = (text) => JSON.stringify(text).slice(1, -1);
    for (const [side, records] of [
        ['server', server],
        ['ada', ada],
    ]) {
        const text = records
            .map((record) => JSON.stringify(record))
            .join('\n')
            .replace(/"(ada|total)"/g, `"${disguise(name)}"`)
            .replaceAll('ArenaPawn', '<b>')
            .replaceAll('"team"', '"__proto__"');
        writeFileSync(traceOf(`<i>${side}`), text);
    }
    await withPage([traceOf('<i>server'), traceOf('<i>ada')], async (page) => {
        await goTo(page, 'script', lastTick);
        assert.equal(await page.textContent('.lane.selected .name'), shown);
        assert.equal(await page.textContent('.file'), '<i>server.trace.jsonl');
        const rows = [...(await graphOf(page)).values()];
        assert.ok(rows.some((row) => row.name === 'player_name' && row.client === `"${shown}"`));
        for (const text of [shown, '__proto__', '<b>_'])
            assert.ok(
                rows.some((row) => row.name.includes(text)),
                text,
            );
        await page.click('#costs-tab');
        assert.ok((await page.textContent('#cost-rows')).includes(`ScoreSubsystem.${shown}`));
        await page.fill('#search', '</script>');
        await page.locator('.found-bunch').first().click();
        await page.locator('.piece', { hasText: '</script>' }).first().hover();
        assert.ok((await page.textContent('#tip')).includes(shown));
        assert.equal(await page.locator('img, b, i, body script').count(), 0);
        assert.match(await page.getAttribute('meta[http-equiv]', 'content'), /^default-src 'none';/);
    });
});

await browser.close();
