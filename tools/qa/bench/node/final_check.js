// Judges what a peer's clients hold at the end of a run.
import { encodeMulticast, slotsOf } from './colyseus_state.js';
import { loadoutOf, multicastWords, projectileAt, shotWords, stateOf, viewChangeWords } from './transcript.js';

/** @import { Transcript } from './transcript.js' */
/** @typedef {{size: number, get(key: string): any}} Entities */
/** @typedef {{field: {walkers: Entities, projectiles?: Entities}, messages: string[]}} Holdings */

/**
 * @param {Transcript} transcript
 * @returns {Set<number>[]} The ids that each client sees.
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
    for (const id of frames.flatMap((frame) => [...frame.expired])) views.forEach((view) => view.delete(id));
    return views;
}

/**
 * @param {Transcript} transcript
 * @returns {Record<string, number | string>[]} Each actor's and projectile's plain fields, by id.
 */
function lastFields({ actors, lastStates, frames }) {
    /** @type {Record<string, number | string>[]} */
    const fields = Array.from({ length: actors }, (_, actor) => stateOf(lastStates, actor));
    for (const { shots } of frames) {
        for (let at = 0; at < shots.length; at += shotWords) fields[shots[at]] = projectileAt(shots, at);
    }
    return fields;
}

/**
 * @param {Transcript} transcript
 * @returns {string[][]} What each client must have got, in order and in hexadecimal.
 */
function allMessages({ clients, frames }) {
    const messages = Array.from({ length: clients }, () => /** @type {string[]} */ ([]));
    for (const { multicasts, recipients } of frames) {
        for (let at = 0, next = 0; at < multicasts.length; at += multicastWords) {
            const text = encodeMulticast(multicasts, at).toString('hex');
            for (const client of recipients.subarray(next, (next += multicasts[at + 3]))) messages[client].push(text);
        }
    }
    return messages;
}

/**
 * @param {Transcript} transcript
 * @param {number} client
 * @param {number} actor
 * @returns {number[]} The last slot is the owner's alone.
 */
function visibleLoadout({ lastLoadouts, avatars }, client, actor) {
    const loadout = loadoutOf(lastLoadouts, actor);
    return actor === avatars[client] ? loadout : [...loadout.slice(0, -1), 0];
}

/**
 * @param {Transcript} transcript
 * @param {Holdings[]} held By client.
 * @returns {string | undefined} The first thing that is wrong.
 */
export function findFault(transcript, held) {
    const fields = lastFields(transcript);
    const messages = allMessages(transcript);
    for (const [client, view] of lastViews(transcript).entries()) {
        const { walkers, projectiles } = held[client].field;
        const count = walkers.size + (projectiles?.size ?? 0);
        if (count !== view.size) return `client ${client} holds ${count} actors, and not ${view.size}`;
        for (const id of view) {
            const isWalker = id < transcript.actors;
            const entity = (isWalker ? walkers : projectiles)?.get(String(id));
            if (!entity) return `client ${client} lacks actor ${id}`;
            const wrong = Object.keys(fields[id]).find((field) => entity[field] !== fields[id][field]);
            if (wrong) return `client ${client} has the wrong ${wrong} for actor ${id}`;
            if (!isWalker || !transcript.hasManagers) continue;
            if (slotsOf(entity).join() !== visibleLoadout(transcript, client, id).join()) {
                return `client ${client} has the wrong loadout for actor ${id}`;
            }
        }
        if (held[client].messages.join() !== messages[client].join()) return `client ${client} got the wrong messages`;
    }
    return undefined;
}
