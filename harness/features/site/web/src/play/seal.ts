import { armor, Encrypter } from "age-encryption";
import type { Bytes } from "./bytes";

/** Seal a file as `golf seal` does. The first line inside binds it to its puzzle and golfer. */
export async function seal(
  puzzle: string,
  golfer: string,
  file: Bytes,
  publicKey: string,
): Promise<Bytes> {
  const encrypter = new Encrypter();
  encrypter.addRecipient(publicKey);
  const inside = await new Blob([`${puzzle}/${golfer}\n`, file]).arrayBuffer();
  const sealed = await encrypter.encrypt(new Uint8Array(inside));
  return new TextEncoder().encode(armor.encode(sealed));
}
