// tools/qa/check-bench runs these.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { findFault } from '../../../../tools/qa/bench/node/final_check.js';
import { fillPage, rounded } from '../../../../tools/qa/bench/node/suite_tables.js';
import { stateOf } from '../../../../tools/qa/bench/node/transcript.js';

const states = Int32Array.from({ length: 3 * 9 }, (_, index) => index);
/** One client, which sees actors 0 and 1 at first, and 1 and 2 at last. */
const transcript = {
    actors: 3,
    clients: 1,
    hasViews: true,
    warmUpTicks: 0,
    firstStates: states,
    firstViews: Int32Array.of(0, 0, 1, 0, 1, 1),
    frames: [{ moves: Int32Array.of(), viewChanges: Int32Array.of(0, 0, 0, 0, 2, 1) }],
    lastStates: states,
};

/** @param {number[]} actors */
function holding(actors) {
    return new Map(actors.map((actor) => [String(actor), stateOf(states, actor)]));
}

test("a peer's client must hold exactly its view", () => {
    assert.equal(findFault(transcript, [holding([1, 2])]), undefined);
    assert.equal(findFault(transcript, [holding([0, 1])]), 'client 0 lacks actor 2');
    assert.equal(findFault(transcript, [holding([0, 1, 2])]), 'client 0 holds 3 actors, and not 2');
    assert.equal(findFault({ ...transcript, hasViews: false }, [holding([0, 1, 2])]), undefined);
});

test("a peer's client must hold every value", () => {
    for (const field of ['x', 'y', 'z', 'yaw', 'health', 'team', 'name']) {
        const held = holding([1, 2]).set('2', { ...stateOf(states, 2), [field]: -1 });
        assert.equal(findFault(transcript, [held]), `client 0 has the wrong ${field} for actor 2`);
    }
});

test('a table replaces the one before it and nothing else', () => {
    const page = fillPage('Before\n<!-- a -->\nold\n<!-- /a -->\nAfter', { a: '$& new' });
    assert.equal(page, 'Before\n<!-- a -->\n\n$& new\n\n<!-- /a -->\nAfter');
    assert.throws(() => fillPage(page, { b: '' }), /no place for b/);
});

test('a figure has three digits, and a missing one is blank', () => {
    assert.deepEqual([0.12345, 12345, undefined].map(rounded), ['0.123', '12,300', '']);
});
