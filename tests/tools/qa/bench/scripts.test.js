// tools/qa/check-bench runs these.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { encodeMulticast, makeSoldier, setSlot } from '../../../../tools/qa/bench/node/colyseus_state.js';
import { findFault } from '../../../../tools/qa/bench/node/final_check.js';
import {
    fillPage,
    rounded,
    savesTable,
    tracingTable,
    withSpread,
} from '../../../../tools/qa/bench/node/suite_tables.js';
import { loadoutOf, loadoutWords, projectileAt, stateOf } from '../../../../tools/qa/bench/node/transcript.js';

const none = Int32Array.of();
const states = Int32Array.from({ length: 3 * 9 }, (_, index) => index);
const frame = {
    moves: none,
    slotChanges: none,
    expired: none,
    shots: none,
    viewChanges: Int32Array.of(0, 0, 0, 0, 2, 1),
    multicasts: none,
    recipients: none,
};
/** One client, which sees actors 0 and 1 at first, and 1 and 2 at last. */
const transcript = {
    actors: 3,
    clients: 1,
    hasViews: true,
    hasManagers: false,
    warmUpTicks: 0,
    firstStates: states,
    firstLoadouts: none,
    avatars: Int32Array.of(1),
    firstViews: Int32Array.of(0, 0, 1, 0, 1, 1),
    frames: [frame],
    lastStates: states,
    lastLoadouts: none,
};

/** @param {number[]} actors */
function holding(actors) {
    const walkers = new Map(actors.map((actor) => [String(actor), stateOf(states, actor)]));
    return { field: { walkers }, messages: [] };
}

test("a peer's client must hold exactly its view", () => {
    assert.equal(findFault(transcript, [holding([1, 2])]), undefined);
    assert.equal(findFault(transcript, [holding([0, 1])]), 'client 0 lacks actor 2');
    assert.equal(findFault(transcript, [holding([0, 1, 2])]), 'client 0 holds 3 actors, and not 2');
    assert.equal(findFault({ ...transcript, hasViews: false }, [holding([0, 1, 2])]), undefined);
});

test("a peer's client must hold every value", () => {
    for (const field of ['x', 'y', 'z', 'yaw', 'health', 'team', 'name']) {
        const held = holding([1, 2]);
        held.field.walkers.set('2', { ...stateOf(states, 2), [field]: -1 });
        assert.equal(findFault(transcript, [held]), `client 0 has the wrong ${field} for actor 2`);
    }
});

/** The client also sees projectiles 3 and 4, of which the first expires, and gets one multicast. */
const battle = {
    ...transcript,
    hasManagers: true,
    frames: [
        frame,
        {
            ...frame,
            shots: Int32Array.of(3, 1, 1, 1, 1, 1, 4, 5, 6, 7, 8, 9),
            viewChanges: Int32Array.of(0, 3, 1, 0, 4, 1),
            multicasts: Int32Array.of(2, 1, 77, 1),
            recipients: Int32Array.of(0),
        },
        { ...frame, viewChanges: none, expired: Int32Array.of(3) },
    ],
    lastLoadouts: Int32Array.from({ length: 3 * loadoutWords }, (_, index) => index + 1),
};

function holdingOfBattle() {
    const soldier = (/** @type {number} */ actor) =>
        makeSoldier(stateOf(states, actor), loadoutOf(battle.lastLoadouts, actor));
    const [avatar, other] = [soldier(1), soldier(2)];
    other.ammo = 0;
    const projectiles = new Map([['4', projectileAt(battle.frames[1].shots, 6)]]);
    const messages = [encodeMulticast(battle.frames[1].multicasts, 0).toString('hex')];
    return { other, field: { walkers: new Map(Object.entries({ 1: avatar, 2: other })), projectiles }, messages };
}

test("a peer's client must hold every number of a loadout, and only its own owner-only one", () => {
    assert.equal(findFault(battle, [holdingOfBattle()]), undefined);
    for (let slot = 0; slot < loadoutWords; ++slot) {
        const held = holdingOfBattle();
        setSlot(held.other, slot, 200);
        assert.equal(findFault(battle, [held]), 'client 0 has the wrong loadout for actor 2');
    }
});

test("a peer's client must hold the live projectiles, and have got every message", () => {
    const held = holdingOfBattle();
    assert.equal(findFault(battle, [{ ...held, messages: [] }]), 'client 0 got the wrong messages');
    held.field.projectiles.set('4', projectileAt(battle.frames[1].shots, 0));
    assert.equal(findFault(battle, [held]), 'client 0 has the wrong x for actor 4');
    held.field.projectiles.set('3', projectileAt(battle.frames[1].shots, 0));
    assert.equal(findFault(battle, [held]), 'client 0 holds 4 actors, and not 3');
});

test('a figure is the median of its runs, with their range if they differ', () => {
    assert.equal(withSpread([3, 1, 2]), '2 (1 to 3)');
    assert.equal(withSpread([1, 2], '×'), '1.5× (1 to 2)');
    assert.equal(withSpread([5.0001, 5]), '5');
    assert.equal(withSpread([]), '');
});

test('a table replaces the one before it and nothing else', () => {
    const page = fillPage('Before\n<!-- a -->\nold\n<!-- /a -->\nAfter', { a: '$& new' });
    assert.equal(page, 'Before\n<!-- a -->\n\n$& new\n\n<!-- /a -->\nAfter');
    assert.throws(() => fillPage(page, { b: '' }), /no place for b/);
});

test('the moves with a save are compared with those without, run by run', () => {
    const rows = [
        { title: 'None', runs: [{ moves_ms: 1 }, { moves_ms: 2 }] },
        { title: 'Saved', runs: [2, 6].map((ms) => ({ moves_ms: ms, load_ms: 70 })) },
    ];
    const lines = savesTable({ actors: 5000, changes: 10, rows }).split('\n');
    assert.equal(lines[0], '| 5,000 actors, 10 moves | None | Saved |');
    assert.ok(lines.includes('| To those without a save |  | 2.5× (2 to 3) |'));
    assert.ok(lines.includes('| Starting from the save, ms |  | 70 |'));
});

test("the tracing table gives the tick's thread, and a ratio for each row that traces", () => {
    const run = (/** @type {number} */ ratio) => ({ thread_cpu_ms: ratio / 2, ratio, other_threads_ms: 0, rss_mib: 9 });
    const rows = [
        { scene: 'arena', name: 'off', title: 'Off', runs: [run(1)] },
        { scene: 'arena', name: 'buffer', title: 'Buffer', runs: [run(1.2), run(1.4)] },
    ];
    const lines = tracingTable({ rows }).split('\n');
    assert.equal(lines[2], '| `arena`: Off | 0.5 |  | 0 | 9 |');
    assert.equal(lines[3], '| `arena`: Buffer | 0.65 (0.6 to 0.7) | 1.3× (1.2 to 1.4) | 0 | 9 |');
});

test('a figure has three digits, and a missing one is blank', () => {
    assert.deepEqual([0.12345, 12345, undefined].map(rounded), ['0.123', '12,300', '']);
});
