// The choices and ranges of fields, from the switch's own declarations of its settings.
import { get } from "./api.js";

/** @typedef {{choices?: string[], least?: number, most?: number, longest?: number}} Shape */

/** @type {Record<string, Record<string, Shape>>} */
const declarations = await get("declarations");

/**
 * The attributes of a field that holds a setting, such as "sm.priority".
 * @param {string} key
 * @param {string} [part] "index" for that of a table, or the name of one part of a compound value
 * @returns {{options?: string[], type?: string, min?: number, max?: number, maxlength?: number}}
 */
export function declared(key, part = "value") {
  const shape = declarations[key]?.[part];
  if (!shape) throw new RangeError(`the switch declares no ${part} of ${key}`);
  if (shape.choices) return { options: shape.choices };
  return shape.most === undefined ? { maxlength: shape.longest } : { type: "number", min: shape.least ?? 0, max: shape.most };
}
