const NAME_LENGTH = 255;

export const FILE_NAME_RULE = `1 to ${NAME_LENGTH} characters, with no slash, backslash or control character`;

/** Whoever downloads a file may save it under its name, so a name never holds a path. */
export function isFileName(name: string): boolean {
  return name.length <= NAME_LENGTH && name.isWellFormed() && !/[/\\\p{Cc}]|^[\s.]*$/u.test(name);
}
