// The records that the pages show. Every page keeps what its widgets hold in `window.state`, for the checks alone.
window.state = {};

export const page = new URLSearchParams(location.search).get("page");

export function did(action) {
  window.state.did = [...(window.state.did ?? []), action];
}

export const COUNTRIES = `Argentina Australia Austria Belgium Brazil Canada Chile China Colombia Denmark Egypt Estonia
Finland France Germany Greece Guinea Guinea-Bissau Hungary Iceland India Indonesia Ireland Italy Japan Kenya Latvia Mexico
Morocco Netherlands Niger Nigeria Norway Peru Poland Portugal Romania Singapore Spain Sweden Switzerland Thailand Turkey
Uruguay Vietnam`.split(/\s+/);

const FIRST = "Alice Bruno Chloe David Elena Farid Grace Henry Irene Jonas".split(" ");
const LAST = "Moreau Silva Tanaka Okafor Novak Haddad Larsen Walsh Costa Weber".split(" ");

export function people(count) {
  return Array.from({ length: count }, (_, index) => ({
    id: index + 1,
    name: `${FIRST[index % 10]} ${LAST[(index + Math.floor(index / 10)) % 10]}`,
    age: 23 + ((index * 7) % 37),
    city: ["Lisbon", "Oslo", "Kyoto", "Lagos", "Prague", "Denver", "Quito"][index % 7],
    role: ["Admin", "Editor", "Viewer"][index % 3],
    active: index % 2 === 0,
  }));
}
