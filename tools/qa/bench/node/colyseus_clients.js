// Usage: started by colyseus_server.js, with the transcript and the port. It holds every client.
import { Decoder } from '@colyseus/schema';
import { once } from 'node:events';
import { WebSocket } from 'ws';

import { cpuMs, makeField } from './colyseus_state.js';
import { findFault } from './final_check.js';
import { readTranscript } from './transcript.js';

/** @import { DataChange } from '@colyseus/schema' */
/** @typedef {'usage' | 'verdict'} Question */
/** @typedef {{updates: number, cpuMs: number, fault?: string}} Answer */

const [transcriptFile, port] = process.argv.slice(2);
const transcript = readTranscript(transcriptFile);
const fields = Array.from({ length: transcript.clients }, () => makeField(transcript.hasViews));
let updates = 0;
let clientsAsked = 0;

/**
 * As for Sheaf, an update is a walker's arrival or its new position.
 * @param {DataChange[]} changes
 */
function countUpdates(changes) {
    let counted;
    for (const { ref, field } of changes) {
        if (ref === counted || (field !== 'x' && field !== 'y')) continue;
        counted = ref;
        ++updates;
    }
}

/** @param {string} question */
function hear(question) {
    if (++clientsAsked % transcript.clients !== 0) return;
    /** @type {Answer} */
    const answer = { updates, cpuMs: cpuMs() };
    if (question === 'verdict') {
        answer.fault = findFault(
            transcript,
            fields.map((field) => field.walkers),
        );
    }
    process.send?.(answer);
}

process.on('disconnect', () => process.exit(1));
for (const [client, field] of fields.entries()) {
    const decoder = new Decoder(field);
    decoder.triggerChanges = countUpdates;
    const socket = new WebSocket(`ws://127.0.0.1:${port}/${client}`);
    socket.on('message', (/** @type {Buffer} */ bytes, isBinary) => {
        if (isBinary) decoder.decode(bytes);
        else hear(bytes.toString());
    });
    await once(socket, 'open');
}
