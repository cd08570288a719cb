/** Numbers in sentences. */

/** "1 box", "1,200 boxes". @param {number} count @param {string} noun */
export function counted(count, noun, plural = `${noun}s`) {
  return `${count.toLocaleString("en")} ${count === 1 ? noun : plural}`;
}

/** As templates round: 0.595 is 0.60, where `toFixed` gives 0.59. @param {number} value */
export const twoPlaces = (value) => value.toLocaleString("en", { minimumFractionDigits: 2, maximumFractionDigits: 2 });
