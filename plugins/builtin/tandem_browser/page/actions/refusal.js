/** An action cannot be carried out, and nothing has been done. The message lacks its subject: "is disabled". */
export class Refusal extends Error {}
