// Judges what a peer's clients hold at the end of a run.
import { stateOf, viewChangeWords } from './transcript.js';

/** @import { ActorState, Transcript } from './transcript.js' */
/** @typedef {{size: number, get(key: string): Partial<ActorState> | undefined}} Walkers */

/**
 * @param {Transcript} transcript
 * @returns {Set<number>[]} By client.
 */
function lastViews({ actors, clients, hasViews, firstViews, frames }) {
    if (!hasViews) return Array(clients).fill(new Set(Array(actors).keys()));
    const views = Array.from({ length: clients }, () => new Set());
    for (const changes of [firstViews, ...frames.map((frame) => frame.viewChanges)]) {
        for (let at = 0; at < changes.length; at += viewChangeWords) {
            if (changes[at + 2] === 1) views[changes[at]].add(changes[at + 1]);
            else views[changes[at]].delete(changes[at + 1]);
        }
    }
    return views;
}

/**
 * @param {Transcript} transcript
 * @param {Walkers[]} held By client.
 * @returns {string | undefined} The first thing that is wrong.
 */
export function findFault(transcript, held) {
    const states = Array.from({ length: transcript.actors }, (_, actor) => stateOf(transcript.lastStates, actor));
    const fields = /** @type {(keyof ActorState)[]} */ (Object.keys(states[0]));
    for (const [client, view] of lastViews(transcript).entries()) {
        const walkers = held[client];
        if (walkers.size !== view.size) return `client ${client} holds ${walkers.size} actors, and not ${view.size}`;
        for (const actor of view) {
            const walker = walkers.get(String(actor));
            if (!walker) return `client ${client} lacks actor ${actor}`;
            const wrong = fields.find((field) => walker[field] !== states[actor][field]);
            if (wrong) return `client ${client} has the wrong ${wrong} for actor ${actor}`;
        }
    }
    return undefined;
}
