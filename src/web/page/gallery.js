// The items of a `media` event, as a grid. No other event or text makes the page fetch an image.

import { routeUrl } from './api.js';
import { element } from './dom.js';
import { openViewer } from './viewer.js';

/** @typedef {{ id: unknown, mediaReference: string, caption: unknown }} Item */

/** No dot or further slash, so a reference that was stored as a URL cannot leave the route. */
const STORED_REFERENCE = /^bifrost-media:\/\/([\w-]+\/[\w~-]+)$/;

/**
 * Where to fetch a reference from, or null if it is nothing that the page may fetch.
 * @param {string} reference
 */
function addressOf(reference) {
  const stored = STORED_REFERENCE.exec(reference);
  if (stored) return routeUrl(`media/${stored[1]}`).href;
  try {
    const { protocol, href } = new URL(reference);
    return protocol === 'http:' || protocol === 'https:' ? href : null;
  } catch {
    return null;
  }
}

/** @param {...(Node | string)} children */
function blankTile(...children) {
  return element('div', { class: 'tile blank' }, ...children);
}

/**
 * @param {import('./viewer.js').Picture} picture
 * @param {Set<import('./viewer.js').Picture>} pictures those that the viewer steps through
 */
function pictureTile(picture, pictures) {
  const { address, caption } = picture;
  const image = element('img', {
    alt: caption,
    loading: 'lazy',
    referrerpolicy: 'no-referrer',
    src: address,
  });
  const label = `Enlarge ${caption}`;
  const tile = element('button', { type: 'button', class: 'tile', 'aria-label': label }, image);
  pictures.add(picture);
  tile.addEventListener('click', () => openViewer([...pictures], picture));
  image.addEventListener('error', () => {
    // A media table may hold any kind of file.
    const link = { href: address, target: '_blank', rel: 'noreferrer' };
    const open = element('a', { ...link, 'aria-label': `Open file ${caption}` }, 'Open file');
    tile.replaceWith(blankTile(element('span', {}, 'No preview'), open));
    pictures.delete(picture);
  });
  return tile;
}

/** @param {Item[]} items */
export function gallery(items) {
  const pictures = new Set();
  const figures = items.map((item) => {
    const caption = String(item.caption ?? '') || `Item ${item.id}`;
    const address = addressOf(item.mediaReference);
    const tile = address
      ? pictureTile({ address, caption }, pictures)
      : blankTile('Not a web address');
    return element('figure', {}, tile, element('figcaption', { dir: 'auto' }, caption));
  });
  return element('div', { class: 'gallery', role: 'group', 'aria-label': 'Images' }, ...figures);
}
