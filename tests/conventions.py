"""One body, named and laid out as the common character tools do it."""

import numpy as np

from tests.characters import take_of

# Where things are on the left of a 175 cm figure in a T-pose. "a~b" is halfway from a to b.
PLACES = {
    "floor": (0, 0, 0), "hips": (0, 98, 0), "s1": (0, 104, 0), "s2": (0, 112, 0), "s3": (0, 120, 0), "s4": (0, 128, 0),
    "s5": (0, 136, 0), "neck": (0, 150, 0), "head": (0, 160, 1), "jaw": (0, 159, 4), "eye": (3, 166, 8),
    "breast": (9, 132, 9), "nipple": (10, 131, 16), "flank": (10, 104, 4), "clavicle": (3, 145, 1), "arm": (18, 144, 0),
    "elbow": (46, 144, -1), "wrist": (72, 144, 0), "thigh": (9, 92, 0), "knee": (9, 50, 1), "ankle": (9, 8, -2),
    "heel": (9, 0, -6), "ball": (9, 1, 12), "tip": (9, 1, 18), "grip": (80, 141, 0),
}  # fmt: skip
for finger, z in enumerate((4, 3, 1, -1, -3)):
    PLACES[f"f{finger}0"] = (74.5, 144, z / 2)
    for link in (1, 2, 3):
        PLACES[f"f{finger}{link}"] = (78 + 3 * link, 144, z) if finger else (72 + 2.5 * link, 143, 2.5 * link)


def _fingers(hand, pattern, names=("thumb", "index", "middle", "ring", "pinky"), palms=(), links="123"):
    lines = []
    for finger, name in enumerate(names):
        palm = [f"{palms[finger - 1]}=f{finger}0"] if palms and finger else []
        joints = [f"{pattern.format(name, link)}=f{finger}{place}" for place, link in enumerate(links, 1)]
        lines.append(" > ".join([hand, *palm, *joints]))
    return "\n".join(lines)


# Each line is a chain, "name=place" for a new joint. "@" stands for the side.
LAYOUTS = {
    "character creator": (("L", "R"), """
        CC_Base_BoneRoot=floor > CC_Base_Hip=hips > CC_Base_Pelvis=hips > CC_Base_@_Thigh=thigh > CC_Base_@_Calf=knee
        CC_Base_@_Calf > CC_Base_@_Foot=ankle > CC_Base_@_ToeBaseShareBone=ball
        CC_Base_@_Foot > CC_Base_@_ToeBase=ball > CC_Base_@_BigToe1=ball~tip
        CC_Base_@_Calf > CC_Base_@_KneeShareBone=knee
        CC_Base_@_Calf > CC_Base_@_CalfTwist01=knee > CC_Base_@_CalfTwist02=knee~ankle
        CC_Base_@_Thigh > CC_Base_@_ThighTwist01=thigh > CC_Base_@_ThighTwist02=thigh~knee
        CC_Base_Hip > CC_Base_Waist=s1 > CC_Base_Spine01=s2 > CC_Base_Spine02=s4 > CC_Base_NeckTwist01=neck
        CC_Base_NeckTwist01 > CC_Base_NeckTwist02=neck~head > CC_Base_Head=head > CC_Base_FacialBone=head
        CC_Base_FacialBone > CC_Base_JawRoot=jaw
        CC_Base_FacialBone > CC_Base_@_Eye=eye
        CC_Base_Spine02 > CC_Base_@_RibsTwist=breast > CC_Base_@_Breast=nipple
        CC_Base_Spine02 > CC_Base_@_Clavicle=clavicle > CC_Base_@_Upperarm=arm > CC_Base_@_Forearm=elbow
        CC_Base_@_Forearm > CC_Base_@_ForearmTwist01=elbow > CC_Base_@_ForearmTwist02=elbow~wrist
        CC_Base_@_Forearm > CC_Base_@_ElbowShareBone=elbow
        CC_Base_@_Forearm > CC_Base_@_Hand=wrist
        CC_Base_@_Upperarm > CC_Base_@_UpperarmTwist01=arm > CC_Base_@_UpperarmTwist02=arm~elbow
        """ + _fingers("CC_Base_@_Hand", "CC_Base_@_{}{}", ("Thumb", "Index", "Mid", "Ring", "Pinky"))),
    "genesis": (("l", "r"), """
        Genesis8Female=floor > hip=hips > pelvis=hips~s1 > @ThighBend=thigh > @ThighTwist=thigh~knee > @Shin=knee
        @Shin > @Foot=ankle > @Metatarsals=ankle~heel
        @Foot > @Toe=ball > @BigToe=ball~tip > @BigToe_2=tip
        hip > abdomenLower=s1 > abdomenUpper=s2 > chestLower=s3 > chestUpper=s5 > neckLower=neck > neckUpper=neck~head
        neckUpper > head=head > lowerJaw=jaw
        head > @Eye=eye
        chestLower > @Pectoral=breast
        chestUpper > @Collar=clavicle > @ShldrBend=arm > @ShldrTwist=arm~elbow > @ForearmBend=elbow
        @ForearmBend > @ForearmTwist=elbow~wrist > @Hand=wrist
        """ + _fingers("@Hand", "@{}{}", ("Thumb", "Index", "Mid", "Ring", "Pinky"), [f"@Carpal{n}" for n in "1234"])),
    "rigify": (("L", "R"), """
        root=floor > DEF-spine=hips > DEF-spine.001=s2 > DEF-spine.002=s3 > DEF-spine.003=s5 > DEF-spine.004=neck
        DEF-spine.004 > DEF-spine.005=neck~head > DEF-spine.006=head
        DEF-spine > DEF-pelvis.@=hips
        DEF-spine > DEF-thigh.@=thigh > DEF-thigh.@.001=thigh~knee > DEF-shin.@=knee > DEF-shin.@.001=knee~ankle
        DEF-shin.@.001 > DEF-foot.@=ankle > DEF-toe.@=ball
        DEF-foot.@ > heel.02.@=heel
        DEF-spine.003 > DEF-breast.@=breast
        DEF-spine.003 > DEF-shoulder.@=clavicle > DEF-upper_arm.@=arm > DEF-upper_arm.@.001=arm~elbow
        DEF-upper_arm.@.001 > DEF-forearm.@=elbow > DEF-forearm.@.001=elbow~wrist > DEF-hand.@=wrist
        """ + _fingers("DEF-hand.@", "DEF-{}.0{}.@", ("thumb", "f_index", "f_middle", "f_ring", "f_pinky"),
                       [f"DEF-palm.0{n}.@" for n in "1234"])),
    "metahuman": (("l", "r"), """
        root=floor > pelvis=hips > spine_01=s1 > spine_02=s2 > spine_03=s3 > spine_04=s4 > spine_05=s5 > neck_01=neck
        neck_01 > neck_02=neck~head > head=head > FACIAL_C_FacialRoot=head > FACIAL_@_Eye=eye
        spine_05 > clavicle_pec_@=breast
        spine_05 > clavicle_@=clavicle > upperarm_@=arm > upperarm_correctiveRoot_@=arm > upperarm_out_@=arm~elbow
        upperarm_@ > upperarm_twist_01_@=arm~elbow > upperarm_twistCor_01_@=arm~elbow
        upperarm_@ > lowerarm_@=elbow > lowerarm_correctiveRoot_@=elbow > lowerarm_in_@=elbow
        lowerarm_@ > lowerarm_twist_01_@=elbow~wrist
        lowerarm_@ > hand_@=wrist > wrist_inner_@=wrist
        hand_@ > weapon_@=grip
        pelvis > thigh_@=thigh > thigh_correctiveRoot_@=thigh > thigh_fwd_@=thigh
        thigh_@ > thigh_twist_01_@=thigh~knee
        thigh_@ > calf_@=knee > calf_correctiveRoot_@=knee > calf_knee_@=knee
        calf_@ > foot_@=ankle > ankle_bck_@=ankle~heel
        foot_@ > ball_@=ball > bigtoe_01_@=ball~tip
        root > ik_foot_root=floor > ik_foot_@=ankle
        """ + _fingers("hand_@", "{}_0{}_@", palms=[f"{n}_metacarpal_@" for n in ("index", "middle", "ring", "pinky")])
        + "\nindex_01_@ > index_01_half_@=f11\nindex_metacarpal_@ > index_metacarpal_slide_@=f11"),
    "biped": (("L", "R"), """
        Bip01=hips > Bip01 Footsteps=floor
        Bip01 > Bip01 Pelvis=hips > Bip01 Spine=s1 > Bip01 Spine1=s3 > Bip01 Spine2=s5 > Bip01 Neck=neck
        Bip01 Neck > Bip01 Head=head > Bip01 HeadNub=eye
        Bip01 Spine > Bip01 @ Thigh=thigh > Bip01 @ Calf=knee > Bip01 @ Foot=ankle > Bip01 @ Toe0=ball
        Bip01 @ Toe0 > Bip01 @ Toe0Nub=tip
        Bip01 Neck > Bip01 @ Clavicle=clavicle > Bip01 @ UpperArm=arm > Bip01 @ Forearm=elbow > Bip01 @ Hand=wrist
        Bip01 @ UpperArm > Bip01 @ ForeTwist=elbow > Bip01 @ ForeTwist1=elbow~wrist
        Bip01 @ Clavicle > Bip01 @UpArmTwist=arm > Bip01 @UpArmTwist1=arm~elbow
        """ + _fingers("Bip01 @ Hand", "Bip01 @ Finger{}{}", "01234", links=("", "1", "2"))),
}  # fmt: skip


def conventional(layout):
    """A character in one of the LAYOUTS, and the place of each of its joints."""
    sides, text = LAYOUTS[layout]
    joints, at, places = [], {None: np.zeros(3)}, {}
    for line in text.splitlines():
        for side, x in zip(sides, (1, -1), strict=True):
            parent = None
            for link in filter(None, line.strip().replace("@", side).split(" > ")):
                name, _, place = link.partition("=")
                if name not in at:
                    at[name] = np.mean([PLACES[each] for each in place.split("~")], axis=0) * (x, 1, 1)
                    joints.append((name, parent, at[name] - at[parent]))
                    places[name] = place
                parent = name
    return take_of(joints), places
