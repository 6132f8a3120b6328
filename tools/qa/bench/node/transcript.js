// Reads what sheaf-bench writes of a run. run/transcript.hpp describes the format.
import { readFileSync } from 'node:fs';

/** @typedef {{x: number, y: number, z: number, yaw: number, health: number, team: number, name: string}} ActorState */

/**
 * One tick, as flat numbers: five for each move, and three for each change of a view.
 * @typedef {{moves: Int32Array, viewChanges: Int32Array}} Frame
 */

export const moveWords = 5;
export const viewChangeWords = 3;
const stateWords = 9;

/**
 * @param {Int32Array} states
 * @param {number} actor
 * @returns {ActorState}
 */
export function stateOf(states, actor) {
    const words = states.subarray(actor * stateWords, (actor + 1) * stateWords);
    const [x, y, z, yaw, health, team] = words;
    const letters = words.subarray(6);
    const name = Buffer.from(letters.buffer, letters.byteOffset, letters.byteLength).toString('latin1');
    return { x, y, z, yaw, health, team, name };
}

/**
 * The numbers stay in one buffer outside the heap, so that they add nothing to the collector's work.
 * @param {string} file
 */
export function readTranscript(file) {
    const words = new Int32Array(new Uint8Array(readFileSync(file)).buffer);
    let offset = 0;
    const take = (/** @type {number} */ count) => words.subarray(offset, (offset += count));
    const takeList = (/** @type {number} */ width) => take(take(1)[0] * width);

    const [actors, clients, hasViews, warmUpTicks, ticks] = take(5);
    const firstStates = take(actors * stateWords);
    const firstViews = takeList(viewChangeWords);
    /** @type {Frame[]} */
    const frames = Array.from({ length: warmUpTicks + ticks }, () => ({
        moves: takeList(moveWords),
        viewChanges: takeList(viewChangeWords),
    }));
    const lastStates = take(actors * stateWords);
    if (offset !== words.length) throw new Error('the transcript has the wrong length');
    return { actors, clients, hasViews: hasViews !== 0, warmUpTicks, firstStates, firstViews, frames, lastStates };
}

/** @typedef {ReturnType<typeof readTranscript>} Transcript */
