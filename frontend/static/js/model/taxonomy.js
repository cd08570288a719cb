/** The project's labels, and what is still missing from a frame's. */
import { spanAt } from "./keys.js";
/** @import {Shape, Track} from "./types.js" */

export class Taxonomy {
  /** @param {{actors: string[], actions: string[], pairs: {actor: string, action: string}[]}} data */
  constructor({ actors, actions, pairs }) {
    this.actors = actors;
    this.actions = actions;
    this.pairs = new Set(pairs.map(({ actor, action }) => `${actor}\n${action}`));
  }

  /** @param {string} actor @param {string} action */
  allows(actor, action) {
    return this.pairs.has(`${actor}\n${action}`);
  }

  /** Whether a track has a label that the project does not, or no longer, have. @param {Track} track */
  rejects({ actor, actions }) {
    return !this.actors.includes(actor) || actions.some(({ action }) => !this.allows(actor, action));
  }

  /** Why an actor in sight keeps a frame from being complete, if it does.
   * @param {Track} track @param {Shape[]} shapes @param {number} frame */
  gap(track, shapes, frame) {
    if (!shapes.length) return undefined;
    const action = spanAt(track, frame)?.action;
    if (!action) return `${nameOf(track)} has no action on this frame`;
    return this.allows(track.actor, action) ? undefined : `${nameOf(track)} needs another label`;
  }
}

/** @param {Track} track */
export const nameOf = ({ actor, id }) => `${actor || "actor"} ${id}`;
