// Reads what sheaf-bench writes of a run. run/transcript.hpp describes the format.
import { readFileSync } from 'node:fs';

/** @typedef {{x: number, y: number, z: number, yaw: number, health: number, team: number, name: string}} ActorState */

/**
 * One tick. Each list is flat numbers, with as many for each entry as the constants below say.
 * @typedef {{moves: Int32Array, slotChanges: Int32Array, expired: Int32Array, shots: Int32Array,
 *     viewChanges: Int32Array, multicasts: Int32Array, recipients: Int32Array}} Frame
 */

export const moveWords = 5;
export const slotChangeWords = 3;
export const shotWords = 6;
export const viewChangeWords = 3;
export const multicastWords = 4;
const stateWords = 9;
export const loadoutWords = 22;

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
 * @param {Int32Array} loadouts
 * @param {number} actor
 */
export function loadoutOf(loadouts, actor) {
    return [...loadouts.subarray(actor * loadoutWords, (actor + 1) * loadoutWords)];
}

/**
 * @param {Frame['shots']} shots
 * @param {number} at Where the entry starts.
 */
export function projectileAt(shots, at) {
    return { x: shots[at + 1], y: shots[at + 2], z: shots[at + 3], speedX: shots[at + 4], speedY: shots[at + 5] };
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

    const [actors, clients, hasViews, hasManagers, warmUpTicks, ticks] = take(6);
    const takeLoadouts = () => take(hasManagers ? actors * loadoutWords : 0);
    const transcript = {
        actors,
        clients,
        hasViews: hasViews !== 0,
        hasManagers: hasManagers !== 0,
        warmUpTicks,
        firstStates: take(actors * stateWords),
        firstLoadouts: takeLoadouts(),
        avatars: takeList(1),
        firstViews: takeList(viewChangeWords),
        /** @type {Frame[]} */
        frames: Array.from({ length: warmUpTicks + ticks }, () => ({
            moves: takeList(moveWords),
            slotChanges: takeList(slotChangeWords),
            expired: takeList(1),
            shots: takeList(shotWords),
            viewChanges: takeList(viewChangeWords),
            multicasts: takeList(multicastWords),
            recipients: takeList(1),
        })),
        lastStates: take(actors * stateWords),
        lastLoadouts: takeLoadouts(),
    };
    if (offset !== words.length) throw new Error('the transcript has the wrong length');
    return transcript;
}

/** @typedef {ReturnType<typeof readTranscript>} Transcript */
