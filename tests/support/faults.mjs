// Makes a responder's allocations, disk or threads fail, or kills it, through fault-preload.c.
//
//   const faults = await createFaults();
//   const server = await site.addServer({ program: faults.program });
//   faults.arm('threads', 3); // the third thread from now cannot start
import { openSync, readSync, realpathSync, writeFileSync, writeSync } from 'node:fs';
import { constants } from 'node:os';
import { join } from 'node:path';

import { buildFolder, output, sourceFolder, temporaryFolder } from './system.mjs';

const KINDS = ['none', 'memory', 'disk', 'threads', 'death'];
const FIELDS = ['fault', 'countdown', 'lasts', 'depth', 'victim', 'onDisk', 'newest', 'starts'];
const FIELD_SIZE = Int32Array.BYTES_PER_ELEMENT;
const PATH_SIZE = 1024;
const PLACE_SLOTS = 16384;
const NEVER = 2 ** 30;

let library;

async function compile() {
  const path = join(temporaryFolder('preload'), 'faults.so');
  const source = join(sourceFolder, 'tests/support/fault-preload.c');
  await output('cc', ['-shared', '-fPIC', '-o', path, source, '-ldl']);
  return path;
}

// lighttpd takes a second or two to replace a killed worker. This keeps the socket and does so at once.
const reviving = (command) => `exec 3<&0
trap 'kill $!; wait; exit' TERM
while
  ${command} <&3 3<&- &
  wait $! 2>/dev/null
  [ $? = ${128 + constants.signals.SIGKILL} ]
do :; done`;

class Faults {
  #control;

  constructor(controlPath, program) {
    this.#control = openSync(controlPath, 'r+');
    this.program = program;
  }

  #get(field) {
    const cell = new Int32Array(1);
    readSync(this.#control, cell, 0, FIELD_SIZE, FIELDS.indexOf(field) * FIELD_SIZE);
    return cell[0];
  }

  #set(field, value) {
    writeSync(this.#control, Int32Array.of(value), 0, FIELD_SIZE, FIELDS.indexOf(field) * FIELD_SIZE);
  }

  /**
   * Call number `moment` from now, counted from 1, fails. With `lasts`, so do all after it.
   * An allocation counts only if none has yet been counted at its place: the last `depth` calls.
   */
  arm(kind, moment = 1, { lasts = false, depth = 0 } = {}) {
    this.lift();
    this.#set('depth', depth);
    this.#set('countdown', moment);
    this.#set('lasts', Number(lasts));
    this.#set('victim', 0);
    this.#set('fault', KINDS.indexOf(kind));
  }

  lift() {
    this.#set('fault', KINDS.indexOf('none'));
  }

  /** How many calls that could fail in that way are made during `work`. */
  async count(kind, work) {
    this.arm(kind, NEVER);
    await work();
    this.lift();
    return NEVER - this.#get('countdown');
  }

  /** The pid of the process in which a call has failed since `arm()`, or 0. */
  get victim() {
    return this.#get('victim');
  }

  /** Whether that call would have changed the `disk` folder. */
  get struckOnDisk() {
    return this.#get('onDisk') === 1;
  }

  /** The pid of the responder that started last. */
  get newest() {
    return this.#get('newest');
  }

  get starts() {
    return this.#get('starts');
  }
}

/**
 * Gives Faults, whose `program` is the responder to serve:
 *   responder  its path in the build folder
 *   disk       the folder that a 'disk' fault fills
 *   revives    true starts a FastCGI worker again whenever it is killed
 */
export async function createFaults({ responder = 'tablechat.fcgi', disk = '/', revives } = {}) {
  const folder = temporaryFolder('faults');
  const [control, program] = ['control', 'responder'].map((name) => join(folder, name));
  const contents = Buffer.alloc((FIELDS.length + PLACE_SLOTS) * FIELD_SIZE + PATH_SIZE);
  contents.write(realpathSync(disk), FIELDS.length * FIELD_SIZE);
  writeFileSync(control, contents);
  const variables = `FAULT_CONTROL='${control}' LD_PRELOAD='${await (library ??= compile())}'`;
  const command = `${variables} exec '${join(buildFolder, responder)}'`;
  writeFileSync(program, `#!/bin/sh\n${revives ? reviving(command) : command}\n`, { mode: 0o755 });
  return new Faults(control, program);
}
