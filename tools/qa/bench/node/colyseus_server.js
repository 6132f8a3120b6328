// Usage: node --expose-gc colyseus_server.js TRANSCRIPT FIGURES SUBJECT
// Plays a transcript with the clients in a second process, and writes the figures under sheaf-bench's names.
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { setImmediate, setTimeout } from 'node:timers/promises';
import { WebSocketServer } from 'ws';

import { Room } from './colyseus_room.js';
import { cpuMs } from './colyseus_state.js';
import { readTranscript } from './transcript.js';

/** @import { AddressInfo, Socket } from 'node:net' */
/** @import { WebSocket } from 'ws' */
/** @import { Answer, Question } from './colyseus_clients.js' */
/** @import { Frame } from './transcript.js' */

const tickMs = 1000 / 30;
const [transcriptFile, figuresFile, subject] = process.argv.slice(2);
const show = (/** @type {string} */ step) => console.error(`${subject}: ${step}`);

show('spawning');
const transcript = readTranscript(transcriptFile);
const room = new Room(transcript);
const server = new WebSocketServer({ host: '127.0.0.1', port: 0 });
await once(server, 'listening');

show('joining');
const { port } = /** @type {AddressInfo} */ (server.address());
const clients = fork(new URL('colyseus_clients.js', import.meta.url), [transcriptFile, String(port)], {
    execArgv: ['--max-old-space-size=16384'],
});
clients.on('exit', () => process.exit(1));
/** @type {WebSocket[]} */
const sockets = [];
/** @type {Socket[]} */
const streams = [];
await new Promise((resolve) => {
    server.on('connection', (socket, request) => {
        const client = Number(request.url?.slice(1));
        sockets[client] = socket;
        socket.on('message', (/** @type {Buffer} */ message) => room.takeInput(client, message));
        if (streams.push(request.socket) === transcript.clients) resolve(undefined);
    });
});

/**
 * The answer comes once every client has applied all that was sent before.
 * @param {Question} question
 * @returns {Promise<Answer>}
 */
async function ask(question) {
    for (const socket of sockets) socket.send(question);
    return (await once(clients, 'message'))[0];
}

/**
 * @param {Frame[]} frames
 * @returns {Promise<number[]>} Each tick's time.
 */
async function play(frames) {
    const times = [];
    let due = performance.now();
    for (const frame of frames) {
        const start = performance.now();
        room.tick(frame, sockets);
        times.push(performance.now() - start);
        const wait = (due += tickMs) - performance.now();
        await (wait > 0 ? setTimeout(wait) : setImmediate());
    }
    return times;
}

/**
 * Amounts are for one tick, or for the whole of work that has no ticks.
 * @param {() => Promise<number[]>} work
 */
async function measure(work) {
    const bytesSent = () => streams.reduce((sum, stream) => sum + stream.bytesWritten, 0);
    const before = { clients: await ask('usage'), bytes: bytesSent(), wall: performance.now(), cpu: cpuMs() };
    const inputsBefore = room.inputsTaken;
    const times = await work();
    const inputs = room.inputsTaken - inputsBefore;
    const [cpu, wall, bytes] = [cpuMs() - before.cpu, performance.now() - before.wall, bytesSent() - before.bytes];
    const after = await ask('usage');

    const periods = Math.max(times.length, 1);
    const updates = after.updates - before.clients.updates;
    const percentile = (/** @type {number} */ share) => times.sort((a, b) => a - b)[Math.ceil(share * periods) - 1];
    const pace = { median_tick_ms: percentile(0.5), p99_tick_ms: percentile(0.99), tick_rate: (1000 * periods) / wall };
    return {
        cpu_ms: cpu / periods,
        ...(times.length > 0 ? pace : {}),
        rss_mib: process.resourceUsage().maxRSS / 1024,
        bytes_sent: bytes / periods,
        updates: updates / periods,
        ...(transcript.hasManagers ? { inputs: inputs / periods } : {}),
        bytes_per_update: bytes / Math.max(updates, 1),
        client_cpu_ms: (after.cpuMs - before.clients.cpuMs) / periods / transcript.clients,
    };
}

// What setting up has left to collect is no cost of what is measured.
globalThis.gc?.();
let figures = await measure(async () => {
    room.sendFirstState(sockets);
    return [];
});
if (transcript.frames.length > 0) {
    globalThis.gc?.();
    show('warming up');
    await play(transcript.frames.slice(0, transcript.warmUpTicks));
    show('measuring');
    figures = await measure(() => play(transcript.frames.slice(transcript.warmUpTicks)));
}

show('checking the clients');
const { fault } = await ask('verdict');
if (fault) show(fault);
else writeFileSync(figuresFile, JSON.stringify({ ...figures, exact: true }));
clients.removeAllListeners('exit');
clients.on('exit', () => process.exit(fault ? 1 : 0));
clients.kill();
