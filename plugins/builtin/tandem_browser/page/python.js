// Constants that Python defines. script.py declares `FROM_PYTHON` around the bundle.

/** The bit of each node state, such as `STATE.checked`. */
export const STATE = FROM_PYTHON.stateBits;

/** Matches the address of a GET request that writes. */
export const WRITING_ADDRESS = new RegExp(FROM_PYTHON.writingAddress, "i");

/** Joins the entries of a list that is sent as one string. */
export const SEPARATOR = FROM_PYTHON.separator;
