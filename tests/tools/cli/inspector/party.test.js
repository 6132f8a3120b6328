// The page of a server and three clients at 15% loss. Bob stays, ada leaves early, and cy joins late and is away for a
// time. What is expected comes from the traces, and from what `stats`, `diff` and `why` say of them.
import assert from 'node:assert/strict';
import { existsSync, writeFileSync } from 'node:fs';
import { test } from 'node:test';
import { browser, goTo, graphOf, inMatch, recordsOf, shell, table, traceOf, withPage } from './inspector.js';

const sides = ['server', 'bob', 'ada', 'cy'];
const party = sides.map((side) => traceOf(`party-${side}`));
const [server, bob, , cy] = sides.map((side) => recordsOf(`party-${side}`));
const presence = (name, state) =>
    server.find((record) => record.type === 'connection' && record.name === name && record.state === state);
const eventIn = (records, name) => records.find((record) => record.event === name);
const connOf = (name) => presence(name, 'joined').conn;
const shrine = server.find((record) => record.type === 'object' && record.class === 'Shrine');
const lastTick = server.findLast((record) => record.type === 'packet').tick;
const sentTo = (name) =>
    server.filter((record) => record.type === 'bunch' && record.dir === 'send' && record.conn === connOf(name));
const smallScreen = { width: 1280, height: 720 };

function writeTrace(side, records) {
    writeFileSync(traceOf(side), records.map((record) => `${JSON.stringify(record)}\n`).join(''));
    return traceOf(side);
}

/** All that the user has chosen, as the page shows it. */
function spotOf(page) {
    return page.evaluate(() => {
        const { document } = globalThis;
        const texts = ['#range', '.lane.selected .name', '#packets-of', '#bunches-of', '[aria-selected=true]'];
        return [
            ...[...texts, '#bunches .selected', '#blocks .selected', '#bits'].map(
                (selector) => document.querySelector(selector)?.textContent,
            ),
            ...[...document.querySelectorAll('input, select')].map((input) => [input.value, input.checked]),
        ];
    });
}

async function typeTick(page, text) {
    await page.fill('#tick', text);
    await page.press('#tick', 'Enter');
}

/** Whether nothing covers or clips the middle of an element. */
function isInSight(locator) {
    return locator.evaluate((element) => {
        const { x, y, width, height } = element.getBoundingClientRect();
        return element.contains(element.ownerDocument.elementFromPoint(x + width / 2, y + height / 2));
    });
}

const differingRows = async (page) => [...(await graphOf(page))].filter(([, row]) => row.differs);

/** Runs the command that the page's `why` panel shows. */
async function runWhy(page) {
    const command = await page.textContent('#why-answer');
    assert.match(command, /^sheaf-trace why /);
    const { status, stdout, stderr } = shell(command);
    return { status, text: stdout + stderr };
}

await test('the address keeps the client, the tick, the bunch, the zoom and the tab, and Back returns', () =>
    withPage(party, async (page) => {
        const start = await spotOf(page);
        const bunch = sentTo('cy').findLast(
            (each, at, all) => each.packet === all[at - 1]?.packet && each.blocks.length,
        );
        const index = sentTo('cy')
            .filter((each) => each.packet === bunch.packet)
            .indexOf(bunch);
        const steps = [
            () => page.locator('.lane-label', { hasText: 'cy' }).click(),
            () => typeTick(page, `${bunch.tick - 20}..${bunch.tick}`),
            () => typeTick(page, String(bunch.tick)),
            () => page.locator('#bunches .row').nth(index).click(),
            () => page.locator('#blocks .row').first().click(),
            () => page.check('#show-defaults'),
            () => page.click('#costs-tab'),
            () => page.selectOption('#cost-grouping', 'class'),
        ];
        const spots = [start];
        for (const step of steps) {
            await step();
            spots.push(await spotOf(page));
            assert.notDeepEqual(spots.at(-1), spots.at(-2));
        }
        const address = page.url();
        assert.match(address, new RegExp(`#client=cy&tick=${bunch.tick}&`));
        await page.reload();
        assert.deepEqual(await spotOf(page), spots.at(-1));
        for (const spot of spots.slice(0, -1).reverse()) {
            await page.goBack();
            assert.deepEqual(await spotOf(page), spot);
        }
        await page.goForward();
        assert.deepEqual(await spotOf(page), spots[1]);

        // A word is one step, whatever its length.
        await page.locator('#search').pressSequentially('shrine');
        await page.waitForURL(/search=shrine/);
        await page.goBack();
        assert.deepEqual(await spotOf(page), spots[1]);

        for (const [link, spot] of [
            [address, spots.at(-1)],
            [
                `${address.split('#')[0]}#client=nobody&tick=x&packet=up-0&bunch=9e9&zoom=9..2&tab=tip&by=__proto__&%`,
                start,
            ],
        ]) {
            await page.goto('about:blank');
            await page.goto(link);
            assert.deepEqual(await spotOf(page), spot);
        }
    }));

await test('nothing differs where a player is not there, or a trace has ended', async () => {
    const cut = 120;
    const upTo = (records) =>
        records.slice(
            0,
            records.findIndex((record) => record.tick > cut),
        );
    const check = async (page, name, tick, notice) => {
        await goTo(page, name, tick);
        assert.match(await page.textContent('#graph-notice'), notice);
        assert.deepEqual(await differingRows(page), []);
        assert.match(await page.textContent('#graph-summary'), /^[1-9]\d* objects$/);
    };
    const [joined, left] = [presence('cy', 'joined').tick, presence('ada', 'left').tick];
    const [away, back] = ['player_away', 'player_back'].map((name) => eventIn(server, name).tick);
    for (const traces of [party, party.slice(0, 1)]) {
        await withPage(traces, async (page) => {
            await check(page, 'cy', joined - 1, new RegExp(`^cy is not there yet, and joins at tick ${joined}\\.`));
            await check(
                page,
                'cy',
                away + 1,
                new RegExp(`^cy has been away since tick ${away}, and is back at tick ${back}`),
            );
            await check(page, 'ada', left, /^ada is not there, having left at tick \d+\./);
            await goTo(page, 'cy', back + 30);
            assert.equal(await page.textContent('#graph-notice'), '');
            assert.match(await page.textContent('#graph-summary'), /difference/);
        });
    }
    await withPage([party[0], writeTrace('cut-bob', upTo(bob))], (page) =>
        check(page, 'bob', cut + 40, /^bob's trace has ended, at tick \d+\./),
    );
    await withPage([writeTrace('cut-server', upTo(server)), party[1]], (page) =>
        check(page, 'bob', cut + 40, new RegExp(`^The server's trace has ended, at tick ${cut}\\.`)),
    );
});

await test('a gap in a trace is named, and what was sent in it is no difference', async () => {
    const records = recordsOf('gap-server');
    const [off, on] = records.filter((record) => record.type === 'tracing');
    const behind = records.map((record) => (record.type === 'tracing' ? { ...record, reason: 'behind' } : record));
    const late = [{ ...records[0], began_at: on.tick }, ...records.slice(records.indexOf(on) + 1)];
    const lacks = `The server's trace lacks ticks ${off.tick} to ${on.tick - 1}`;
    for (const [traces, notice] of [
        [[traceOf('gap-server'), traceOf('gap-ada')], `${lacks}: it was switched off.`],
        [[writeTrace('gap-behind', behind)], `${lacks}: its writer fell behind.`],
        [[writeTrace('gap-late', late), traceOf('gap-ada')], `The server's trace begins at tick ${on.tick}.`],
        [[traceOf('gap-late')], undefined],
    ]) {
        await withPage(traces, async (page) => {
            if (notice) {
                await goTo(page, 'ada', off.tick + 5);
                assert.equal(await page.textContent('#graph-notice'), `${notice} Nothing is compared.`);
                assert.deepEqual(await differingRows(page), []);
            }
            await goTo(page, 'ada', 1000);
            assert.deepEqual(await differingRows(page), []);
            const name = [...(await graphOf(page)).values()].find((row) => row.name === 'player_name');
            assert.deepEqual([name.server, name.client], ['"ada"', '"ada"']);
        });
    }
});

await test("a client's trace of another match, or one given twice, is refused as diff refuses it", () => {
    const renamed = bob.map((record) => (record.type === 'connection' ? { ...record, name: 'eve' } : record));
    writeTrace('eve', renamed);
    for (const [client, reason] of [
        ['eve', /cannot be paired: connection \d is bob on the server, but eve on the client\n$/],
        ['bob', /cannot be paired: they are of different matches/],
    ]) {
        const [first, second] = ['party-server.trace.jsonl', `${client}.trace.jsonl`];
        for (const command of [
            `diff ${first} ${second}`,
            `html ${first} ${second} -o no.html`,
            `html ${second} ${first} -o no.html`,
        ]) {
            const { status, stderr } = shell(`sheaf-trace ${command}`);
            assert.match(stderr, reason);
            assert.equal(status, 2);
        }
    }
    for (const [files, reason] of [
        ['party-server party-bob party-bob', /both are of bob on connection \d; give each client's trace once/],
        ['party-bob party-bob', /both are of bob/],
        ['party-bob eve', /is bob in one, but eve in the other/],
    ]) {
        const { status, stderr } = shell(`sheaf-trace html ${files.replace(/\S+/g, '$&.trace.jsonl')} -o no.html`);
        assert.match(stderr, reason);
        assert.equal(status, 2);
    }
    assert.ok(!existsSync(inMatch('no.html')));
});

await test('a cost lists its own bunches, and all of them', () =>
    withPage(party, async (page) => {
        const moves = sentTo('bob').filter((bunch) =>
            bunch.spans.some(
                ({ name, guid }) =>
                    name === 'location' &&
                    bunch.blocks.some((block) => block.guid === guid && block.class === 'ArenaPawn'),
            ),
        );
        assert.ok(moves.length > 200);
        await page.click('#costs-tab');
        await page.check('#cost-one-lane');
        await page.getByText('ArenaPawn.location', { exact: true }).click();
        const rows = await table(page, '#cost-rows .found-bunch');
        const next = page.locator('#cost-rows [aria-disabled=false]', { hasText: 'Next' });
        while ((await next.count()) > 0) {
            await next.first().click();
            rows.push(...(await table(page, '#cost-rows .found-bunch')));
        }
        assert.deepEqual(
            rows.map(([tick, who, line]) => [Number(tick), who, line.split(' =')[0]]),
            moves.map(({ tick }) => [tick, '↓ bob', 'ArenaPawn.location']),
        );
        await page.locator('#cost-rows .found-bunch').last().click();
        assert.equal(await page.inputValue('#tick'), String(moves.at(-1).tick));
        assert.equal(await page.textContent('#bunches .selected .size'), `${moves.at(-1).bits} b`);

        // The server's trace counts a call, and the page shows it as the client wrote it.
        await page.selectOption('#cost-grouping', 'rpc');
        await page.locator('.cost-row', { hasText: 'ArenaPawn.steer' }).click();
        await page.locator('#cost-rows .found-bunch').nth(5).click();
        assert.equal(await page.locator('#cost-rows .selected').count(), 1);
        assert.match(await page.textContent('#blocks'), /steer\(/);
    }));

await test('each table of costs is that of stats, figure for figure', async () => {
    const compare = async (page, command) => {
        const printed = shell(`sheaf-trace stats ${command} --top 1000`).stdout;
        const [, bytes] = /: ([\d,]+ bytes) in/.exec(printed);
        for (const grouping of ['class', 'property', 'RPC']) {
            await page.selectOption('#cost-grouping', grouping.toLowerCase());
            const lines = printed
                .split(`bytes by ${grouping}`)[1]
                .split(/\n *total/)[0]
                .split('\n')
                .slice(1);
            const isClient = !command.includes('server');
            const rows = (await table(page, '#cost-rows .cost-row')).map(([name, down, up, ...rest]) =>
                [name, ...(isClient ? [up, down] : [down, up]), ...rest].filter(Boolean),
            );
            assert.deepEqual(
                rows,
                lines.map((line) => line.trim().split(/ {2,}/)),
                `${command} by ${grouping}`,
            );
            assert.equal(await page.textContent('#cost-summary'), `${bytes} in the ticks shown`);
        }
    };
    await withPage(party, async (page) => {
        await page.click('#costs-tab');
        await compare(page, 'party-server.trace.jsonl');
        await page.check('#cost-one-lane');
        // The second range starts between the parts of a split bunch.
        const part = sentTo('bob').findLast((bunch) => bunch.part);
        for (const range of ['0..20', `${part.tick}..200`]) {
            await typeTick(page, range);
            await compare(page, `party-server.trace.jsonl --conn ${connOf('bob')} --ticks ${range}`);
        }
    });
    await withPage([party[1]], async (page) => {
        await page.click('#costs-tab');
        await compare(page, 'party-bob.trace.jsonl');
    });
});

await test('search finds what only the server has, and its result is unfolded, scrolled to and marked', () =>
    withPage(
        party,
        async (page) => {
            await goTo(page, 'bob', lastTick);
            const open = page.locator('#graph-rows [aria-expanded=true]');
            while ((await open.count()) > 0) await open.last().evaluate((row) => row.click());
            for (const [query, name] of [
                ['warden', /^AWarden/],
                ['RefereeSubsystem', /^SRefereeSubsystem/],
                ['ScoreSubsystem.total', /^total$/],
                [`#${shrine.guid}`, /AShrine/],
            ]) {
                await page.click('#graph-tab');
                await page.check('#only-differences');
                await page.fill('#graph-filter', 'something else');
                await page.fill('#search', query);
                await page.locator('.found-object').first().click();
                assert.match(await page.textContent('.focused > :first-child'), name);
                assert.ok(await isInSight(page.locator('.focused')), query);
            }

            // An object that is gone is shown at a tick at which it exists.
            const gone = server.find((record) => record.state === 'gone' && record.class === 'ArenaPawn');
            await page.fill('#search', `#${gone.guid}`);
            await page.locator('.found-object').click();
            assert.equal(await page.getAttribute('.focused', 'data-key'), String(gone.guid));
        },
        smallScreen,
    ));

await test('the graph is filtered by a property, a value or a player', () =>
    withPage(party, async (page) => {
        await goTo(page, 'bob', presence('cy', 'joined').tick + 20);
        await page.locator(`[data-key="${shrine.guid}"] .object`).click();
        const matches = async (filter) => {
            await page.fill('#graph-filter', filter);
            assert.ok(await isInSight(page.locator('.match').first()), filter);
            return table(page, '.match');
        };
        assert.deepEqual(
            (await matches('CANDLES')).map(([name]) => name),
            ['candles'],
        );
        assert.equal(await page.locator('#graph-rows .property').count(), 1);
        assert.equal((await matches('ArenaPawn.health')).length, 3);
        const ofAda = await matches('ada');
        for (const name of ['ArenaPawn', 'ArenaController'])
            assert.equal(
                ofAda.filter((row) => row[0].includes(`A${name}`) && row[1] === 'owned by ada').length,
                1,
                name,
            );
        assert.ok(ofAda.some(([name, value]) => name === 'player_name' && value === '"ada"'));
        assert.doesNotMatch(await page.textContent('#graph-rows'), /owned by (bob|cy)/);
        await page.fill('#graph-filter', '');
        assert.equal(await page.getAttribute(`[data-key="${shrine.guid}"]`, 'aria-expanded'), 'false');
    }));

await test('a lost packet links to the repair that diff finds, and each direction has its own loss', async () => {
    const findings = shell('sheaf-trace diff party-server.trace.jsonl party-bob.trace.jsonl --limit 1000').stdout;
    const repairs = [
        ...findings.matchAll(/^tick (\d+) +packet (\d+) to (bob|the server) was lost\n((?:.+\n)+?)(?=tick|\n)/gm),
    ]
        .map(([, tick, packet, to, lines]) => ({
            tick,
            packet,
            way: to === 'bob' ? 'down' : 'up',
            texts: lines.match(/repaired .* by packet \d+/g),
        }))
        .filter(({ texts }) => texts);
    const some = ['down', 'up'].flatMap((way) => repairs.filter((repair) => repair.way === way).slice(0, 4));
    assert.ok(some.length >= 4);
    for (const traces of [party, party.slice(0, 1)]) {
        await withPage(traces, async (page) => {
            for (const { tick, packet, way, texts } of some.filter(
                (each) => traces.length > 1 || each.way === 'down',
            )) {
                await goTo(page, 'bob', tick);
                await page.locator(`#packets .row:has(.${way})`).getByText(packet, { exact: true }).click();
                const links = page.locator('button.repair > :first-child', { hasText: /^Repaired/ });
                const shown = (await links.allTextContents()).map((text) => text.toLowerCase());
                assert.deepEqual(new Set(shown), new Set(texts));
                await links.first().click();
                assert.equal(await page.textContent('#packets .selected .mono'), /\d+$/.exec(shown[0])[0]);
                await page.locator('.repaired', { hasText: `Repairs packet ${packet} ` }).click();
                assert.equal(await page.textContent('#packets .selected .mono'), packet);
            }
        });
    }
    await withPage(party, async (page) => {
        const expected = [server, cy].map((records) => {
            const own = records.filter((record) => record.conn === connOf('cy'));
            const packets = own.filter((record) => record.type === 'packet' && record.dir === 'send');
            return `${own.filter((record) => record.event === 'packet_lost').length} of ${packets.length} lost`;
        });
        assert.deepEqual(await page.locator('.lane', { hasText: 'cy' }).locator('.losses').allTextContents(), expected);
    });
});

await test('the keyboard alone reaches everything, and the focus is never lost', () =>
    withPage(party, async (page) => {
        const press = async (...keys) => {
            for (const key of keys) {
                await page.keyboard.press(key);
                assert.equal(await page.locator(':focus:visible').count(), 1, `the focus is lost after ${key}`);
            }
        };
        const isFocused = async (selector) =>
            assert.equal(await page.locator(`${selector}:focus`).count(), 1, selector);
        await press('/');
        await page.keyboard.type('candles');
        await press('Enter');
        await isFocused('.found-object');
        await press('Enter');
        await isFocused('.focused');
        await press('ArrowUp', 'Enter');
        await isFocused(`[data-key="${shrine.guid}"][aria-expanded=false]`);
        await press('ArrowRight', 'ArrowRight');
        await isFocused(`[data-key="${shrine.guid}"]`);
        await press('w');
        assert.match(await page.textContent('#why-answer'), /Shrine/);
        await press('Escape');
        assert.ok(await page.locator('#why').isHidden());

        await press('t');
        await page.keyboard.type('100');
        await press('Enter', 'Escape', 'ArrowDown', 'Enter');
        assert.equal(await page.textContent('#packets-of'), 'ada, tick 100');
        await press(']', 'p', ...Array(5).fill('ArrowLeft'), '[', '[', 'l');
        await isFocused('#packets .row');
        await press('b', 'End', 'Enter', 'Tab');
        await isFocused('#blocks .row');
        await press('Tab', 'ArrowDown');
        await isFocused('.piece');
        assert.match(await page.textContent('#tip'), /bits? from bit/);
        await press('c', 'ArrowDown');
        const cost = await page.textContent(':focus .name');
        await press('Enter', 'End', 'Enter', 'Home', 'Enter');
        assert.equal(await page.textContent(':focus .name'), cost);

        // Each list is one stop, however long it is.
        await press('g', '/');
        let stops = 0;
        for (; (await page.locator('#graph-rows :focus').count()) === 0; stops += 1) await press('Tab');
        assert.ok(stops <= 22, `${stops} stops`);
    }));

await test('on a small screen all lanes fit, and text that is cut shows in full', () =>
    withPage(
        party,
        async (page) => {
            await goTo(page, 'bob', sentTo('bob').find((bunch) => bunch.blocks.length > 2).tick);
            for (const losses of await page.locator('.losses').all()) assert.ok(await isInSight(losses));
            let count = 0;
            for (const tab of ['graph', 'costs', 'results']) {
                await page.fill('#search', 'subsystem');
                await page.click(`#${tab}-tab`);
                const cut = await page.evaluateHandle(() => {
                    const { document, getComputedStyle, innerWidth, innerHeight } = globalThis;
                    const { scrollWidth, scrollHeight } = document.documentElement;
                    if (scrollWidth > innerWidth || scrollHeight > innerHeight) throw new Error('the page scrolls');
                    const boxes = [...document.querySelectorAll('body :not(#bits *, .scroll, #lanes, #tip *)')].filter(
                        (box) => box.scrollWidth > box.clientWidth && getComputedStyle(box).overflowX !== 'visible',
                    );
                    const kindOf = (box) => `${box.closest('[id]').id} ${box.className}`;
                    return [...new Map(boxes.map((box) => [kindOf(box), box])).values()];
                });
                for (const box of (await cut.getProperties()).values()) {
                    await box.hover();
                    const text = (await box.textContent()).replace(/^[▸▾]?[ACSO](\w+) #\d+$/, '$1');
                    assert.ok(await page.locator('#tip').isVisible(), text);
                    assert.ok((await page.textContent('#tip')).includes(text), text);
                    count += 1;
                }
            }
            assert.ok(count > 0);

            await page.mouse.move(0, 0);
            await page.fill('#search', 'legend');
            await page.press('#search', 'Enter');
            await page.keyboard.press('End');
            await page.locator('#tip', { hasText: 'l'.repeat(200) }).waitFor();
        },
        smallScreen,
    ));

await test('a range of ticks can be typed, and a mistake is explained', () =>
    withPage(party, async (page) => {
        for (const [typed, range] of [
            ['100..200', '100 to 200'],
            [' 250 .. ', `250 to ${lastTick}`],
            ['..30', '0 to 30'],
            ['90..99999', `90 to ${lastTick}`],
        ]) {
            await typeTick(page, typed);
            assert.equal(await page.textContent('#range'), `ticks ${range}`);
            assert.equal(await page.inputValue('#tick'), range.split(' ')[0]);
            assert.equal(await page.textContent('#tick-error'), '');
        }
        for (const typed of ['200..100', 'soon', '5000..6000']) {
            await typeTick(page, typed);
            assert.equal(await page.textContent('#tick-error'), `Type a tick or a range within 0..${lastTick}`);
            assert.equal(await page.inputValue('#tick'), '90');
        }
        await page.fill('#search', '100..200');
        await page.click('#results button');
        assert.equal(await page.textContent('#range'), 'ticks 100 to 200');
    }));

await test('a refused call is a whole sentence, also where its object is dead', async () => {
    const refusal = server.find((record) => record.event === 'rpc_refused' && record.rpc === '');
    const { type, event, tick, conn, reason } = refusal;
    const old = { type, event, tick, conn, guid: 0, class: '', rpc: '', reason };
    const named = { ...refusal, guid: shrine.guid, rpc: 'pray', reason: 'its validator refused the arguments' };
    const more = server.flatMap((record) => (record === refusal ? [refusal, old, named] : [record]));
    await withPage([writeTrace('refusals', more)], async (page) => {
        await page.fill('#search', 'refused');
        await page.locator('.found-incident').first().click();
        assert.deepEqual(await page.locator('.incident > :first-child').allTextContents(), [
            `The server refused a call from bob to Shrine_${refusal.guid}: its object does not exist.`,
            'The server refused a call from bob: its object does not exist.',
            `The server refused the call pray from bob to Shrine_${shrine.guid}: its validator refused the arguments.`,
        ]);
    });
});

await test("a client's own write and its corrections are named", () =>
    withPage(party, async (page) => {
        const write = eventIn(bob, 'local_write');
        const key = `${shrine.guid}.candles`;
        await page.fill('#search', 'local write');
        await page.locator('.found-incident').first().click();
        assert.equal(await page.getAttribute('.focused', 'data-key'), key);
        assert.match(await page.textContent('#packets'), /bob's client wrote 99 to Shrine_\d+\.candles/);
        await goTo(page, 'bob', lastTick);
        const note = `local write at tick ${write.tick}, over 1`;
        assert.deepEqual((await graphOf(page)).get(key), {
            name: 'candles',
            server: '1',
            client: '99',
            note,
            differs: true,
        });
        await page.locator('.focused').hover();
        await page.click('.focused .action');
        assert.match((await runWhy(page)).text, /99/);
        for (const [name, tick] of [
            ['bob', write.tick - 1],
            ['cy', lastTick],
        ]) {
            await goTo(page, name, tick);
            assert.equal((await graphOf(page)).get(key).client, '1');
        }

        const correction = bob.find((record) => record.event === 'corrected' && record.distance > 2);
        await goTo(page, 'bob', correction.tick);
        const sentence = `\\.location was corrected by ${Number(correction.distance.toPrecision(3))} on input ${correction.input}: it predicted`;
        assert.match(await page.textContent('#packets'), new RegExp(sentence));
    }));

await test('the why command of a call tells its story, and that of an unknown name the likely cause', () =>
    withPage(party, async (page) => {
        await page.fill('#search', 'pray(');
        await page.locator('.found-bunch', { hasText: 'ppp' }).first().click();
        const call = page.locator('#blocks .detail', { hasText: 'pray(' });
        await call.hover();
        await call.locator('.action').click();
        const story = await runWhy(page);
        assert.equal(story.status, 0, story.text);
        assert.match(story.text, /Shrine_\d+\.pray/);
        assert.match(story.text, /\bran\b/);

        await page.fill('#search', 'Oracle');
        await page.click('#results .ask');
        assert.match((await runWhy(page)).text, /module/);
    }));

await browser.close();
