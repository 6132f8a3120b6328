// Usage: started by colyseus_server.js, with the transcript and the port. It holds every client.
import { Decoder } from '@colyseus/schema';
import { once } from 'node:events';
import { WebSocket } from 'ws';

import { cpuMs, makeField, messageCode, Walker } from './colyseus_state.js';
import { findFault } from './final_check.js';
import { readTranscript } from './transcript.js';

/** @import { DataChange } from '@colyseus/schema' */
/** @typedef {'usage' | 'verdict'} Question */
/** @typedef {{updates: number, cpuMs: number, fault?: string}} Answer */

const [transcriptFile, port] = process.argv.slice(2);
const transcript = readTranscript(transcriptFile);
const clients = Array.from({ length: transcript.clients }, () => ({
    field: makeField(transcript),
    /** @type {string[]} The multicasts that have arrived, in hexadecimal. */
    messages: [],
}));
/** @type {WebSocket[]} */
const sockets = [];
let updates = 0;
let clientsAsked = 0;
let aim = 0;

/**
 * As for Sheaf, an update is an arrival or a new position, or a later change to one of a soldier's other numbers.
 * @param {DataChange[]} changes
 */
function countUpdates(changes) {
    let counted;
    for (const { ref, field, value, previousValue } of changes) {
        if (ref === counted) continue;
        const isChangedNumber = typeof value === 'number' && previousValue !== undefined;
        if (field !== 'x' && field !== 'y' && (!isChangedNumber || ref instanceof Walker)) continue;
        counted = ref;
        ++updates;
    }
}

/** Every client sends one when the last has got its patch. That keeps them to one a tick, and wakes the server once. */
function sendInputs() {
    const input = Uint8Array.of(messageCode, 1, 0, ++aim, 0);
    for (const socket of sockets) socket.send(input);
}

/** @param {string} question */
function hear(question) {
    if (++clientsAsked % transcript.clients !== 0) return;
    /** @type {Answer} */
    const answer = { updates, cpuMs: cpuMs() };
    if (question === 'verdict') answer.fault = findFault(transcript, clients);
    process.send?.(answer);
}

process.on('disconnect', () => process.exit(1));
for (const [client, { field, messages }] of clients.entries()) {
    const decoder = new Decoder(field);
    decoder.triggerChanges = countUpdates;
    const socket = new WebSocket(`ws://127.0.0.1:${port}/${client}`);
    socket.on('message', (/** @type {Buffer} */ bytes, isBinary) => {
        if (!isBinary) {
            hear(bytes.toString());
        } else if (bytes[0] === messageCode) {
            messages.push(bytes.toString('hex'));
            ++updates;
        } else {
            decoder.decode(bytes);
            if (transcript.hasManagers && client === clients.length - 1) sendInputs();
        }
    });
    await once(socket, 'open');
    sockets.push(socket);
}
