"""Finds the parts of a human body in a skeleton, from its shape.

Exporters agree on neither names nor rest poses, but bone lengths and the way knees bend are the same in all.
"""

import re
from collections.abc import Sequence
from itertools import combinations, pairwise

import numpy as np

from streamseg.core.arrays import Floats
from streamseg.core.errors import InputError
from streamseg.core.layout import Joint

Chain = list[int]

# Where the three main joints lie along a limb, as fractions of its length.
_ARM = (0.17, 0.53, 0.83)
_LEG = (0.05, 0.47, 0.88)
_SKIP_COST = 0.03  # for a joint between those three, unless its name says that it only twists
_SHORTEST_LIMB = 0.45  # of a leg; fingers and heads are shorter
_MOST_JOINTS_A_LIMB = 24
_FINGERS = {"Thumb": "thumb", "Index": "index", "Middle": "mid", "Ring": "ring", "Little": "pinky|little"}


class _Tree:
    def __init__(self, joints: Sequence[Joint], lengths: Floats) -> None:
        self.joints = joints
        self.lengths = lengths
        self.children: list[list[int]] = [[] for _ in joints]
        """Longest branch first."""
        self.reach = lengths + [np.linalg.norm(joint.tip or 0) for joint in joints]
        """From each joint's parent to its furthest tip."""
        for index in reversed(range(len(joints))):
            self.children[index].sort(key=lambda child: -self.reach[child])
            if self.children[index]:
                self.reach[index] = lengths[index] + self.reach[self.children[index][0]]
            if joints[index].parent >= 0:
                self.children[joints[index].parent].append(index)

    def down(self, joint: int) -> Chain:
        chain = [joint]
        while self.children[chain[-1]]:
            chain.append(self.children[chain[-1]][0])
        return chain

    def from_root(self, joint: int) -> Chain:
        chain = [joint]
        while self.joints[chain[-1]].parent >= 0:
            chain.append(self.joints[chain[-1]].parent)
        return chain[::-1]

    def limb_pairs(self) -> list[tuple[int, Chain, Chain]]:
        """Each joint from which two limbs of about one length leave, with those limbs."""
        leg = max((self.reach[children[1]] for children in self.children if len(children) > 1), default=0)
        long = [[c for c in below if self.reach[c] > _SHORTEST_LIMB * leg] for below in self.children]
        pairs = []
        for fork, branches in enumerate(long):
            chains = [self.down(branch) for branch in branches] if len(branches) > 1 else []
            limbs = [
                c for c in chains if 3 <= len(c) <= _MOST_JOINTS_A_LIMB and all(len(long[j]) < 2 for j in c)
            ]
            if len(limbs) > 1:
                one, other = min(pairwise(limbs), key=lambda p: self.reach[p[0][0]] / self.reach[p[1][0]])
                pairs.append((fork, one, other))
        return pairs

    def main_joints(self, limb: Chain, usual: tuple[float, float, float]) -> tuple[int, ...]:
        """Places in `limb` of its top, middle and end joints, among any collar, twist and finger joints."""
        along = np.cumsum([0, *self.lengths[limb[1:]]]) / max(self.reach[limb[1]], 1e-12)
        is_twist = [bool(re.search("twist|roll", self.joints[j].name, re.IGNORECASE)) for j in limb]

        def misfit(places: tuple[int, ...]) -> float:
            top, middle, end = along[list(places)]
            imbalance = (middle - top) - (end - middle) - 0.04
            skipped = sum(not is_twist[place] for place in range(places[0], places[2]) if place not in places)
            return float(np.square(along[list(places)] - usual).sum() + imbalance**2 + _SKIP_COST * skipped)

        return min(combinations(range(len(limb)), 3), key=misfit)


def find_bones(joints: Sequence[Joint], positions: Floats, ends: Floats) -> dict[str, int]:
    """Unity bone names to joints. `positions` and `ends` (of tips) are (frames, joints, 3), right-handed."""
    parents = [joint.parent if joint.parent >= 0 else index for index, joint in enumerate(joints)]
    tree = _Tree(joints, np.median(np.linalg.norm(positions - positions[:, parents], axis=-1), axis=0))
    pairs = sorted(tree.limb_pairs(), key=lambda pair: tree.lengths[tree.from_root(pair[0])[1:]].sum())
    if len(pairs) != 2:
        raise InputError("the skeleton is not a humanoid: it needs one pair of legs and one pair of arms")
    (pelvis, *legs), (chest, *arms) = pairs
    to_pelvis = tree.from_root(pelvis)
    shared = [joint for joint in tree.from_root(chest) if joint in to_pelvis]
    spine = tree.from_root(chest)[len(shared) :]
    necks = [c for j in spine[::-1] for c in tree.children[j] if c not in (*spine, arms[0][0], arms[1][0])]
    if not (shared and necks):
        raise InputError("the skeleton is not a humanoid: it needs a spine and a head above its hips")

    bones = {"Hips": shared[-1]} | _spine(tree, spine) | _head(tree, necks[0])
    leg_places = [tree.main_joints(leg, _LEG) for leg in legs]
    hip, knee, ankle = (positions[:, [legs[s][leg_places[s][n]] for s in (0, 1)]] for n in range(3))
    # Knees bulge and toes point forward, and up cross forward is left.
    forward = (knee - (hip + ankle) / 2 + ends[:, [leg[-1] for leg in legs]] - ankle).sum(axis=1)
    left = np.cross((hip - ankle).sum(axis=1), forward) + np.array([1e-9, 0, 0])
    across = knee[:, 0] - knee[:, 1] + hip[:, 0] - hip[:, 1]
    if (left * across).sum() < 0:
        legs, across = legs[::-1], -across
    shoulders = positions[:, [arm[tree.main_joints(arm, _ARM)[0]] for arm in arms]]
    if ((shoulders[:, 0] - shoulders[:, 1]) * across).sum() < 0:
        arms = arms[::-1]
    for side, leg, arm in zip(("Left", "Right"), legs, arms, strict=True):
        bones |= {side + name: joint for name, joint in (_leg(tree, leg) | _arm(tree, arm)).items()}
    return bones


def _spine(tree: _Tree, spine: Chain) -> dict[str, int]:
    """The arms hang from the last joint, so that one is always kept."""
    if len(spine) > 3:
        along = np.cumsum(tree.lengths[spine])
        middle = 1 + int(np.abs(along[1:-1] - (along[0] + along[-1]) / 2).argmin())
        spine = [spine[0], spine[middle], spine[-1]]
    return dict(zip(("Spine", "Chest", "UpperChest"), spine, strict=False))


def _head(tree: _Tree, neck: int) -> dict[str, int]:
    chain = tree.down(neck)
    named = [joint for joint in chain if "head" in tree.joints[joint].name.lower()]
    forks = [joint for joint in chain if len(tree.children[joint]) > 1]  # where eyes and jaw leave
    head = (named or forks or chain[-1:])[0]
    return {"Head": head} if head == neck else {"Neck": neck, "Head": head}


def _leg(tree: _Tree, limb: Chain) -> dict[str, int]:
    top, middle, end = tree.main_joints(limb, _LEG)
    joints = (limb[top], limb[middle], *limb[end : end + 2])
    return dict(zip(("UpperLeg", "LowerLeg", "Foot", "Toes"), joints, strict=False))


def _arm(tree: _Tree, limb: Chain) -> dict[str, int]:
    top, middle, end = tree.main_joints(limb, _ARM)
    bones = {"UpperArm": limb[top], "LowerArm": limb[middle], "Hand": limb[end]}
    if top:
        bones["Shoulder"] = limb[top - 1]
    below = list(tree.children[limb[end]])
    for joint in below:
        below += tree.children[joint]
    for finger, pattern in _FINGERS.items():
        # Fingers look alike, so only their names tell them apart.
        parts = [joint for joint in below if re.search(pattern, tree.joints[joint].name, re.IGNORECASE)]
        parts = [joint for joint in parts if not re.search("(end|nub|tip|4)$", tree.joints[joint].name, re.I)]
        names = (finger + part for part in ("Proximal", "Intermediate", "Distal"))
        bones |= dict(zip(names, parts[-3:], strict=False))  # a fourth, first joint lies in the palm
    return bones
