// Rule 2: a control with no words is known by a signature of its picture.
import { remembered, styleOf, subtreeOf } from './dom.js';
import { isLigature } from './text.js';
import { hash, tidy } from './words.js';

export const SHAPE = 'path,rect,circle,ellipse,polygon,polyline,line,use';

const fileName = url =>
  url.startsWith('data:')
    ? hash(url)
    : url
        .split(/[?#]/)[0]
        .split('/')
        .pop()
        .replace(/[.-][0-9a-f]{8,}(?=\.)/i, '');
const GEOMETRY = ['d', 'points', 'x', 'y', 'cx', 'cy', 'r', 'x1', 'y1', 'x2', 'y2', 'width', 'height'];
const ICON_CLASS =
  /^(?:fa|bi|icon|ico|glyphicon|mdi|ti|pi|ri|oi|ion|octicon|lucide|codicon|el-icon|anticon)-(?!(?:fw|lg|sm|xs|\dx|solid|regular|light|button|btn|only|small|large)$)|.-icon$/;

const VAGUE_CLASS = /.-icon$|^ico\w*-(wrap|container|box|action|link|button|btn|\d)/;
const AND_ITS_PICTURE = ' + ';

/** The first background picture or glyph that a style sheet gives one of `elements`. */
function styledPictureOf(elements) {
  for (const each of elements) {
    for (const pseudo of [null, '::before', '::after']) {
      const style = getComputedStyle(each, pseudo);
      const url = /url\("(.*?)"\)/.exec(`${style.backgroundImage} ${style.maskImage}`);
      if (url) return `img:${fileName(url[1])}@${style.backgroundPosition}`;
      if (pseudo && /^".+"$/.test(style.content)) return `glyph:${hash(style.content)}`;
    }
  }
  return '';
}

function signatureOf(inside) {
  const use = inside.find(each => each.localName === 'use');
  if (use)
    return `use:${(use.getAttribute('href') ?? use.getAttribute('xlink:href') ?? '').split('#').pop()}`;
  const shapes = inside.filter(each => each.matches(SHAPE));
  if (shapes.length) {
    const drawing = shapes
      .map(shape => shape.localName + GEOMETRY.map(name => shape.getAttribute(name) ?? ''))
      .join();
    const turns = inside.map(each => each.getAttribute('transform') ?? '').join('');
    return `svg:${hash(drawing.replace(/\s+/g, ' ') + turns)}`;
  }
  const image = inside.find(each => each.matches('img[src],input[type=image]'));
  if (image) return `img:${fileName(image.getAttribute('src') ?? '')}`;
  const ligature = inside.find(isLigature);
  if (ligature) return `font:${tidy(ligature.textContent)}`;
  const classes = inside.flatMap(each => [...each.classList].filter(name => ICON_CLASS.test(name)));
  const byClass = classes.length ? `class:${classes.sort().join(' ')}` : '';
  // "ui-icon" may be the class of every icon on the page, so then the picture counts too.
  if (byClass && !classes.every(name => VAGUE_CLASS.test(name))) return byClass;
  return [byClass, styledPictureOf(inside)].filter(Boolean).join(AND_ITS_PICTURE);
}

const isDrawn = el => styleOf(el).display !== 'none';

/** A signature of the picture in a control's own markup, or "" if it has none. */
export const ownIconOf = remembered(el =>
  signatureOf([el, ...[...el.querySelectorAll('*')].slice(0, 39).filter(isDrawn)]),
);

/** The same, and then that of the picture which web components draw in it. */
export const iconOf = remembered(el => {
  const drawn = subtreeOf(el, 40).filter(each => each.getRootNode() !== el.getRootNode() && isDrawn(each));
  return [ownIconOf(el), signatureOf(drawn)].filter(Boolean).join(AND_ITS_PICTURE);
});

/** Whether `el` shows the icon that `signature` was made of. */
export const hasIcon = (el, signature) =>
  `${iconOf(el)}${AND_ITS_PICTURE}`.startsWith(`${signature}${AND_ITS_PICTURE}`);
