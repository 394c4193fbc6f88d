import { DomUtils, parseDocument } from 'htmlparser2';

/** The attributes of each element with this name and parent, whatever their prefixes. */
export function elementsOf(xml: string, name: string, parent: string): Record<string, string | undefined>[] {
  const nameOf = (node: object | null) => (node && 'name' in node ? String(node.name).replace(/^\w+:/, '') : '');
  return DomUtils.findAll(
    (element) => nameOf(element) === name && nameOf(element.parent) === parent,
    parseDocument(xml, { xmlMode: true }).children,
  ).map(({ attribs }) => attribs);
}
