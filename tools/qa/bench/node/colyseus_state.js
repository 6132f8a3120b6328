// The scene's state as Colyseus declares it.
import { schema, t } from '@colyseus/schema';

/** @import { MapSchema, Schema } from '@colyseus/schema' */
/** @import { ActorState, Frame, Transcript } from './transcript.js' */

export const Walker = schema(
    {
        x: t.uint32(),
        y: t.uint32(),
        z: t.uint16(),
        yaw: t.uint8(),
        health: t.uint8(),
        team: t.uint8(),
        name: t.string(),
    },
    'Walker',
);

const Stats = schema(
    {
        speed: t.uint8(),
        jump: t.uint8(),
        armour: t.uint8(),
        regeneration: t.uint8(),
        level: t.uint8(),
        kills: t.uint8(),
    },
    'Stats',
);
const Vitals = schema({ shield: t.uint8(), stamina: t.uint8() }, 'Vitals');
const Ability = schema({ charge: t.uint8(), cooldown: t.uint8() }, 'Ability');
const Inventory = schema({ coins: t.uint8(), items: t.array('uint8') }, 'Inventory');
const Manager = schema({ vitals: t.ref(Vitals), ability: t.ref(Ability), inventory: t.ref(Inventory) }, 'Manager');

/** The view tag of what only an actor's owner sees. */
export const ownerTag = 1;
const Soldier = Walker.extend(
    { ammo: t.uint8().view(ownerTag), stats: t.ref(Stats), manager: t.ref(Manager) },
    'Soldier',
);
export const Projectile = schema(
    { x: t.uint32(), y: t.uint32(), z: t.uint16(), speedX: t.int16(), speedY: t.int16() },
    'Projectile',
);

/** @typedef {InstanceType<typeof Soldier>} SoldierState */

const OpenField = schema({ walkers: t.map(Walker) }, 'OpenField');
const ViewedField = schema({ walkers: t.map(Walker).view() }, 'ViewedField');
const BattleField = schema({ walkers: t.map(Soldier).view(), projectiles: t.map(Projectile).view() }, 'BattleField');

/**
 * The key of a walker or a projectile is its id in the transcript.
 * @param {Transcript} transcript
 * @returns {Schema & {walkers: MapSchema<any>, projectiles?: MapSchema<any>}}
 */
export function makeField({ hasViews, hasManagers }) {
    if (hasManagers) return new BattleField();
    return hasViews ? new ViewedField() : new OpenField();
}

// The slots of a loadout are those of scene/events.hpp.
const statNames = /** @type {const} */ (['speed', 'jump', 'armour', 'regeneration', 'level', 'kills']);
const [firstItemSlot, firstSubsystemSlot] = [6, 16];

/**
 * @param {ActorState} state
 * @param {number[]} loadout
 */
export function makeSoldier(state, loadout) {
    const manager = new Manager({ vitals: new Vitals(), ability: new Ability(), inventory: new Inventory() });
    const soldier = new Soldier({ ...state, ammo: 0, stats: new Stats(), manager });
    loadout.forEach((value, slot) => setSlot(soldier, slot, value));
    return soldier;
}

/**
 * @param {SoldierState} soldier
 * @param {number} slot
 * @param {number} value
 */
export function setSlot(soldier, slot, value) {
    const { manager } = soldier;
    if (slot < firstItemSlot) soldier.stats[statNames[slot]] = value;
    else if (slot < firstSubsystemSlot) manager.inventory.items[slot - firstItemSlot] = value;
    else if (slot === firstSubsystemSlot) manager.vitals.shield = value;
    else if (slot === firstSubsystemSlot + 1) manager.vitals.stamina = value;
    else if (slot === firstSubsystemSlot + 2) manager.ability.charge = value;
    else if (slot === firstSubsystemSlot + 3) manager.ability.cooldown = value;
    else if (slot === firstSubsystemSlot + 4) manager.inventory.coins = value;
    else soldier.ammo = value;
}

/**
 * @param {SoldierState} soldier
 * @returns {number[]} A value that this side was not sent is 0.
 */
export function slotsOf({ stats, manager: { vitals, ability, inventory }, ammo }) {
    const subsystemValues = [vitals.shield, vitals.stamina, ability.charge, ability.cooldown, inventory.coins];
    return [...statNames.map((name) => stats[name]), ...inventory.items, ...subsystemValues, ammo ?? 0];
}

/** A message starts with this byte, which starts no patch. It is Colyseus's code for a room's message. */
export const messageCode = 13;

/**
 * @param {Frame['multicasts']} multicasts
 * @param {number} at Where the entry starts.
 * @returns {Buffer} The code, the kind, the argument, and the actor in three bytes.
 */
export function encodeMulticast(multicasts, at) {
    const message = Buffer.allocUnsafe(6);
    message[0] = messageCode;
    message[1] = multicasts[at + 1];
    message[2] = multicasts[at + 2];
    message.writeUIntLE(multicasts[at], 3, 3);
    return message;
}

/** This process's user and system time so far, over all threads. */
export function cpuMs() {
    const { user, system } = process.cpuUsage();
    return (user + system) / 1000;
}
