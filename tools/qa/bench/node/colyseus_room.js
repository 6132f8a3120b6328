// What a Colyseus room does with its state, and no more: no matchmaking, no MessagePack, no relevance.
import { Encoder, StateView } from '@colyseus/schema';

import { encodeMulticast, makeField, makeSoldier, ownerTag, Projectile, setSlot, Walker } from './colyseus_state.js';
import {
    loadoutOf,
    moveWords,
    multicastWords,
    projectileAt,
    shotWords,
    slotChangeWords,
    stateOf,
    viewChangeWords,
} from './transcript.js';

/** @import { WebSocket } from 'ws' */
/** @import { Frame, Transcript } from './transcript.js' */

export class Room {
    /** @param {Transcript} transcript */
    constructor(transcript) {
        // Large enough never to grow.
        Encoder.BUFFER_SIZE = (1 << 20) + (transcript.hasManagers ? 256 : 64) * transcript.actors;
        this.field = makeField(transcript);
        this.encoder = new Encoder(this.field);
        /** @type {any[]} The walkers, and then the projectiles that are alive, by id. */
        this.entities = Array.from({ length: transcript.actors }, (_, actor) => {
            const state = stateOf(transcript.firstStates, actor);
            const walker = transcript.hasManagers
                ? makeSoldier(state, loadoutOf(transcript.firstLoadouts, actor))
                : new Walker(state);
            this.field.walkers.set(String(actor), walker);
            return walker;
        });
        this.encoder.discardChanges();
        this.views = Array.from({ length: transcript.hasViews ? transcript.clients : 0 }, () => new StateView());
        this.firstViews = transcript.firstViews;
        this.owned = transcript.hasManagers ? transcript.avatars : [];
        /** Each player's latest aim. As in Sheaf's scene, an input is only noted. */
        this.aims = new Uint8Array(transcript.clients);
        this.inputsTaken = 0;
        // Half of it is the room that encodeView wants to have left.
        this.buffer = new Uint8Array(2 * Encoder.BUFFER_SIZE);
    }

    /** @param {WebSocket[]} sockets By client. */
    sendFirstState(sockets) {
        this.sendToAll(sockets, this.encoder.encodeAll({ offset: 0 }, this.buffer));
        if (this.views.length === 0) return;
        this.changeViews(this.firstViews);
        this.owned.forEach((actor, client) => this.views[client].add(this.entities[actor], ownerTag));
        this.sendChanges(sockets);
    }

    /**
     * @param {number} client
     * @param {Buffer} message The code, and then forward, sideways, aim and buttons.
     */
    takeInput(client, message) {
        this.aims[client] = message[3];
        ++this.inputsTaken;
    }

    /**
     * @param {Frame} frame
     * @param {WebSocket[]} sockets By client.
     */
    tick(frame, sockets) {
        this.move(frame.moves);
        this.changeSlots(frame.slotChanges);
        this.replaceProjectiles(frame);
        this.changeViews(frame.viewChanges);
        this.sendChanges(sockets);
        this.sendMulticasts(frame, sockets);
    }

    /** @param {Frame['moves']} moves */
    move(moves) {
        for (let at = 0; at < moves.length; at += moveWords) {
            const walker = this.entities[moves[at]];
            walker.x = moves[at + 1];
            walker.y = moves[at + 2];
            walker.yaw = moves[at + 3];
            if (moves[at + 4] >= 0) walker.health = moves[at + 4];
        }
    }

    /** @param {Frame['slotChanges']} changes */
    changeSlots(changes) {
        for (let at = 0; at < changes.length; at += slotChangeWords) {
            setSlot(this.entities[changes[at]], changes[at + 1], changes[at + 2]);
        }
    }

    /** @param {Frame} frame */
    replaceProjectiles({ expired, shots }) {
        for (const id of expired) {
            this.field.projectiles?.delete(String(id));
            this.entities[id] = undefined;
        }
        for (let at = 0; at < shots.length; at += shotWords) {
            this.entities[shots[at]] = new Projectile(projectileAt(shots, at));
            this.field.projectiles?.set(String(shots[at]), this.entities[shots[at]]);
        }
    }

    /** @param {Frame['viewChanges']} changes */
    changeViews(changes) {
        for (let at = 0; at < changes.length; at += viewChangeWords) {
            const view = this.views[changes[at]];
            const entity = this.entities[changes[at + 1]];
            if (changes[at + 2] === 1) view.add(entity);
            else view.remove(entity);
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
     * Each is encoded once, and is a WebSocket message of its own, as it is in Colyseus.
     * @param {Frame} frame
     * @param {WebSocket[]} sockets By client.
     */
    sendMulticasts({ multicasts, recipients }, sockets) {
        for (let at = 0, next = 0; at < multicasts.length; at += multicastWords) {
            const message = encodeMulticast(multicasts, at);
            for (const end = next + multicasts[at + 3]; next < end; ++next) sockets[recipients[next]].send(message);
        }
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
