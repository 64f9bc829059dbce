// An internet of a test's own, in network namespaces: a hub, and homes behind routers whose NATs are nftables.
//
// All of it is inside one user namespace, so it needs no root, and has no way to the machine's real network.

import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { programs, start } from "./rig.mjs";

const HUB_IP = "203.0.113.1";

/** What a router does to the packets that leave a home. It lets in only answers to those. */
const ROUTERS = {
  /** A socket has the same port outside, whomever it talks to. */
  ordinary: { nat: "masquerade" },
  /** It has another port for each, which the other side cannot know. */
  symmetric: { nat: "masquerade fully-random" },
  "no UDP": { nat: "masquerade", filter: "meta l4proto udp drop" },
};

const rulesOf = ({ nat, filter = "" }) => `
  table ip router {
    chain leaving { type nat hook postrouting priority srcnat; oifname "wan" ${nat}; }
    chain arriving { type filter hook input priority filter; policy drop; }
    chain passing {
      type filter hook forward priority filter; policy drop;
      ${filter}
      iifname "lan" accept
      ct state established,related accept
    }
  }`;

/** A network namespace, which lasts for as long as the `cat` in it. */
class Machine {
  static async open(t, unshare) {
    const own = new Machine();
    const holder = start(t, unshare[0], [...unshare.slice(1), "cat"]);
    holder.child.stdin.write("made\n");
    await holder.firstLine();
    own.t = t;
    own.pid = holder.child.pid;
    own.enter = ["nsenter", "--target", `${own.pid}`, "--user", "--net", "--preserve-credentials"];
    own.ip("link set lo up");
    return own;
  }

  do(command, input) {
    const env = { ...process.env, PATH: `${process.env.PATH}:/usr/sbin:/sbin` };
    execFileSync(this.enter[0], [...this.enter.slice(1), ...command], { input, env });
  }

  ip = (...lines) => this.do(["ip", "-batch", "-"], lines.join("\n"));
  start = (t, command, args, env, cwd) => start(t, this.enter[0], [...this.enter.slice(1), command, ...args], env, cwd);
  run = (name, args) => this.start(this.t, join(programs, name), args);
}

export class Internet {
  static async open(t) {
    const own = new Internet();
    own.t = t;
    own.homes = 0;
    own.backbone = await Machine.open(t, ["unshare", "--user", "--map-root-user", "--net"]);
    own.backbone.ip("link add backbone type bridge", `address add ${HUB_IP}/24 dev backbone`, "link set backbone up");
    own.backbone.do(["sh", "-c", "echo 0 > /proc/sys/net/ipv4/ip_forward"]);
    own.hub = own.backbone.run("tickwright", ["hub", "--listen", `${HUB_IP}:4434`, "--json"]);
    own.hubAddress = JSON.parse(await own.hub.firstLine()).hub;
    return own;
  }

  /** A machine behind a router of its own, of one of the kinds above. */
  async home(kind) {
    const number = ++this.homes;
    const open = () => Machine.open(this.t, [...this.backbone.enter, "unshare", "--net"]);
    const [router, machine] = [await open(), await open()];
    this.backbone.ip(`link add home${number} type veth peer name wan netns ${router.pid}`, `link set home${number} master backbone up`);
    router.ip(
      `address add 203.0.113.${10 + number}/24 dev wan`,
      "link set wan up",
      `link add lan type veth peer name eth0 netns ${machine.pid}`,
      `address add 192.168.${number}.1/24 dev lan`,
      "link set lan up",
    );
    router.do(["sh", "-c", "echo 1 > /proc/sys/net/ipv4/ip_forward"]);
    router.do(["nft", "--file", "-"], rulesOf(ROUTERS[kind]));
    machine.ip(`address add 192.168.${number}.2/24 dev eth0`, "link set eth0 up", `route add default via 192.168.${number}.1`);
    machine.unplug = () => router.ip("link set wan down");
    return machine;
  }

  /** Ends the hub, and gives its totals. */
  async stopHub() {
    this.hub.child.kill();
    await this.hub.exit;
    return JSON.parse(this.hub.out[1]);
  }
}
