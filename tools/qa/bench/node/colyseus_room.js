// What a Colyseus room does with its state, and no more: no matchmaking, no message envelope, no relevance.
import { Encoder, StateView } from '@colyseus/schema';

import { makeField, Walker } from './colyseus_state.js';
import { moveWords, stateOf, viewChangeWords } from './transcript.js';

/** @import { WebSocket } from 'ws' */
/** @import { Frame, Transcript } from './transcript.js' */

export class Room {
    /** @param {Transcript} transcript */
    constructor(transcript) {
        // Large enough never to grow.
        Encoder.BUFFER_SIZE = (1 << 20) + 64 * transcript.actors;
        const field = makeField(transcript.hasViews);
        this.encoder = new Encoder(field);
        this.walkers = Array.from({ length: transcript.actors }, (_, actor) => {
            const walker = new Walker(stateOf(transcript.firstStates, actor));
            field.walkers.set(String(actor), walker);
            return walker;
        });
        this.encoder.discardChanges();
        this.views = Array.from({ length: transcript.hasViews ? transcript.clients : 0 }, () => new StateView());
        this.firstViews = transcript.firstViews;
        // Half of it is the room that encodeView wants to have left.
        this.buffer = new Uint8Array(2 * Encoder.BUFFER_SIZE);
    }

    /** @param {WebSocket[]} sockets By client. */
    sendFirstState(sockets) {
        this.sendToAll(sockets, this.encoder.encodeAll({ offset: 0 }, this.buffer));
        if (this.views.length === 0) return;
        this.changeViews(this.firstViews);
        this.sendChanges(sockets);
    }

    /** @param {Frame['moves']} moves */
    move(moves) {
        for (let at = 0; at < moves.length; at += moveWords) {
            const walker = this.walkers[moves[at]];
            walker.x = moves[at + 1];
            walker.y = moves[at + 2];
            walker.yaw = moves[at + 3];
            if (moves[at + 4] >= 0) walker.health = moves[at + 4];
        }
    }

    /** @param {Frame['viewChanges']} changes */
    changeViews(changes) {
        for (let at = 0; at < changes.length; at += viewChangeWords) {
            const view = this.views[changes[at]];
            const walker = this.walkers[changes[at + 1]];
            if (changes[at + 2] === 1) view.add(walker);
            else view.remove(walker);
        }
    }

    /** @param {WebSocket[]} sockets By client. */
    sendChanges(sockets) {
        const cursor = { offset: 0 };
        const shared = this.encoder.encode(cursor, undefined, this.buffer);
        if (this.views.length === 0) this.sendToAll(sockets, shared);
        this.views.forEach((view, client) => {
            cursor.offset = shared.length;
            const bytes = this.encoder.encodeView(view, shared.length, cursor, this.buffer);
            if (bytes.length > 0) sockets[client].send(bytes);
        });
        this.encoder.discardChanges();
    }

    /**
     * @param {WebSocket[]} sockets
     * @param {Uint8Array} bytes They are copied once, since the encoder will write over them.
     */
    sendToAll(sockets, bytes) {
        if (bytes.length === 0) return;
        const copy = Buffer.from(bytes);
        for (const socket of sockets) socket.send(copy);
    }
}
