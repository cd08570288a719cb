/** Drawing shapes, their labels and their handles, in screen pixels. */
import { corners, eachRun } from "../model/geometry.js";
import { INK, TYPEFACE } from "./surface.js";
/** @import {Box, Geometry, Mask, Point, Ring, ShapeFacts} from "../model/types.js" */
/** @typedef {{scale: number, toScreen: (point: Point) => Point}} View */

const TAG_HEIGHT = 18;
const TAG_FONT = `600 12px ${TYPEFACE}`;
const TAGS_KEPT = 400;

/** @type {WeakMap<Mask, Path2D>} */
const maskPaths = new WeakMap();
/** Labels are drawn once and then copied, which is several times faster than setting text.
 * @type {Map<string, OffscreenCanvas>} */
const tags = new Map();

/** @param {CanvasRenderingContext2D} ctx @param {View} view @param {Ring} points */
export function tracePoints(ctx, view, points) {
  points.forEach((point, index) => ctx[index ? "lineTo" : "moveTo"](...view.toScreen(point)));
}

/** Outlines are filled by the rule that exports use. Occluded is dashed, and a ghost dotted.
 * @param {CanvasRenderingContext2D} ctx @param {View} view
 * @param {Geometry & Partial<ShapeFacts>} shape
 * @param {{colour: string, fill?: number, width?: number}} style */
export function drawShape(ctx, view, shape, { colour, fill = shape.xyxy ? 0 : 0.25, width = 2 }) {
  ctx.fillStyle = ctx.strokeStyle = colour;
  ctx.lineWidth = width;
  ctx.lineJoin = shape.xyxy ? "miter" : "round";
  ctx.setLineDash(shape.ghost || shape.waiting ? [2, 4] : shape.occluded ? [8, 5] : []);
  if (shape.mask) drawMask(ctx, view, shape.mask, fill + (shape.ghost ? 0.15 : 0.25));
  if (shape.xyxy) {
    const [[left, top], , [right, bottom]] = corners(shape.xyxy).map((point) => view.toScreen(point));
    ctx.globalAlpha = fill;
    if (fill) ctx.fillRect(left, top, right - left, bottom - top);
    ctx.globalAlpha = 1;
    ctx.strokeRect(left, top, right - left, bottom - top);
  }
  for (const part of shape.parts ?? []) {
    ctx.beginPath();
    for (const ring of part) {
      tracePoints(ctx, view, ring);
      ctx.closePath();
    }
    ctx.globalAlpha = fill;
    if (fill) ctx.fill("evenodd");
    ctx.globalAlpha = 1;
    ctx.stroke();
  }
  ctx.setLineDash([]);
}

/** @param {CanvasRenderingContext2D} ctx @param {View} view @param {Mask} mask @param {number} alpha */
function drawMask(ctx, view, mask, alpha) {
  const path = maskPaths.get(mask) ?? new Path2D();
  if (!maskPaths.has(mask)) eachRun(mask, (x, top, bottom) => path.rect(x, top, 1, bottom - top));
  maskPaths.set(mask, path);
  ctx.save();
  ctx.translate(...view.toScreen([0, 0]));
  ctx.scale(view.scale, view.scale);
  ctx.globalAlpha = alpha;
  ctx.fill(path);
  ctx.restore();
}

/** A label that stands on a point of the screen, and moves to stay in view.
 * @param {CanvasRenderingContext2D} ctx @param {Point} at @param {string} text @param {string} colour
 * @param {Box[]} [taken]  The places of earlier labels. It steps up past one, and adds its own. */
export function drawTag(ctx, [x, y], text, colour, taken = []) {
  const tag = tagImage(text, colour);
  const [width, room] = [tag.width, ctx.canvas.width].map((side) => side / devicePixelRatio);
  const left = Math.round(Math.max(0, Math.min(x - 1, room - width)));
  const rival = taken.find((box) => box[0] < left + width && left < box[2] && Math.abs(box[3] - y) < TAG_HEIGHT);
  const top = Math.round(Math.max(0, (rival ? rival[1] - 1 : y) - TAG_HEIGHT));
  taken.push([left, top, left + width, top + TAG_HEIGHT]);
  ctx.drawImage(tag, left, top, width, tag.height / devicePixelRatio);
}

/** @param {string} text @param {string} colour */
function tagImage(text, colour) {
  const key = `${devicePixelRatio} ${colour} ${text}`;
  const known = tags.get(key);
  if (known) return known;
  const tag = new OffscreenCanvas(1, Math.round(TAG_HEIGHT * devicePixelRatio));
  const ctx = /** @type {OffscreenCanvasRenderingContext2D} */ (tag.getContext("2d"));
  ctx.font = TAG_FONT;
  const width = Math.ceil(ctx.measureText(text).width) + 12;
  tag.width = Math.round(width * devicePixelRatio);
  ctx.scale(devicePixelRatio, devicePixelRatio);
  ctx.fillStyle = colour;
  ctx.roundRect(0, 0, width, TAG_HEIGHT, [4, 4, 4, 0]);
  ctx.fill();
  Object.assign(ctx, { font: TAG_FONT, fillStyle: INK, textBaseline: "middle" });
  ctx.fillText(text, 6, TAG_HEIGHT / 2 + 0.5);
  if (tags.size >= TAGS_KEPT) tags.clear();
  tags.set(key, tag);
  return tag;
}

/** @param {CanvasRenderingContext2D} ctx @param {View} view @param {Point[]} points
 * @param {string} colour @param {number} [radius] */
export function drawHandles(ctx, view, points, colour, radius = 3.5) {
  ctx.beginPath();
  for (const [x, y] of points.map((point) => view.toScreen(point))) {
    ctx.moveTo(x + radius, y);
    ctx.arc(x, y, radius, 0, 2 * Math.PI);
  }
  Object.assign(ctx, { fillStyle: colour, strokeStyle: INK, lineWidth: 1 });
  ctx.fill();
  ctx.stroke();
}
