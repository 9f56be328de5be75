"""Simulates a user: what they tell the assistant each day, and what they ask it.

Each fact has a hidden rate at which it is needed. Questions are drawn by those rates, during the year and after it.
A policy is given the memories and the year's turns, and nothing else.
"""

import datetime as dt
import random
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import yaml

from benchmarks.year.context import with_context
from gateway.language.traits import derive
from gateway.memory.store import Memory
from gateway.memory.upkeep.value import Use

WORDS = yaml.safe_load((Path(__file__).parent / "words.yaml").read_bytes())
START = dt.datetime(2025, 1, 1, 8, tzinfo=dt.UTC)
DAYS, LATER_DAYS = 365, 90
END = START + dt.timedelta(days=DAYS)

CHINESE_SHARE = 0.35
QUESTIONS_A_DAY = 15
FUTURES = 10
"""The later questions are drawn this many times over, since one draw is too few to tell policies apart."""
FOUND_SHARE = 0.85
REQUESTED_SHARE, PINNED_SHARE = 0.03, 0.003
KINDS = {"work": 18, "decision": 8, "fact": 9, "preference": 5, "plan": 10, "event": 17, "feeling": 6, "routine": 10}
KINDS |= {"restated": 12, "changed": 5}
LASTING = ("work", "decision", "fact", "preference")
# The rate at which a fact is needed when fresh, the days in which that halves, and the rate that is left for ever.
NEED = {"plan": (1, 5, 0.003), "event": (0.5, 10, 0.005), "feeling": (0.2, 5, 0.003), "routine": (0.2, 5, 0.002)}
NEED |= {"work": (1, 7, 0.01), "decision": (1, 7, 0.01), "fact": (0, 1, 0.25), "preference": (0, 1, 0.25)}
SUPERSEDED_NEED = 0.003
ANSWERS = {"decision": "vendor", "preference": "vendor", "plan": "place", "event": "place", "feeling": "mood"}
SLOTS = ("part", "aspect", "step", "attribute", "category", "activity", "errand")


@dataclass
class Subject:
    """A person, who stays, or a project, which ends."""

    name: str
    language: str
    pull: float
    ends: int = 0
    facts: list = field(default_factory=list)


@dataclass
class Fact:
    kind: str
    subject: Subject
    slots: dict
    wordings: list
    question: str
    number: int
    ids: list = field(default_factory=list)
    """The memories that state it."""

    def is_in(self, id, text, links):
        """Whether a memory is one of its own, or was merged from one, and still has the answer."""
        return not {id, *links}.isdisjoint(self.ids) and self.slots["answer"] in text


class World:
    def __init__(self, seed, a_day=28, unforeseeable=0.01):
        """`unforeseeable` is the share of questions that are about any fact at all, whatever its rate."""
        self.random, self.draws = random.Random(seed), np.random.default_rng(seed)
        self.unforeseeable = unforeseeable
        self.memories, self.uses, self.facts = {}, [], []
        self.futures = [{} for _ in range(FUTURES)]
        """In each, the year's facts that are asked about later, by number."""
        self._curves = np.zeros((a_day * (DAYS + LATER_DAYS), 4))
        self._standing = np.zeros(len(self._curves), bool)
        self._names, self._asked, self._projects = set(), set(), []
        self._people = [self._subject("name", (rank + 5) ** -0.7 * 12) for rank in range(a_day * 8)]
        for day in range(DAYS + LATER_DAYS):
            self._live(day, a_day)
        self.memories = [memory for memory in self.memories.values() if memory.time < END]

    def rates(self, day):
        """How likely each fact is to be asked about. No policy but the ceiling's may look."""
        fresh, half_life, lasting, fades_from = self._curves[: len(self.facts)].T
        return fresh * 0.5 ** (np.maximum(0, day - fades_from) / half_life) + lasting

    def _live(self, day, a_day):
        self._projects = [project for project in self._projects if project.ends >= day]
        if not self._projects or self.random.random() < 0.33:
            days = int(self.random.lognormvariate(3.2, 0.8))
            self._projects.append(self._subject("project", 1.0, ends=day + days))
        for minute in sorted(self.random.sample(range(840), a_day)):
            self._tell(START + dt.timedelta(days=day, minutes=minute), day)
        rates = self.rates(day)
        chances = (1 - self.unforeseeable) * rates / rates.sum() + self.unforeseeable / len(rates)
        for future in [None] if day < DAYS else self.futures:
            asked = [self.facts[number] for number in self.draws.choice(len(rates), QUESTIONS_A_DAY, p=chances)]
            if future is None:
                self.uses += [self._ask(fact, START + dt.timedelta(days=day, hours=14)) for fact in asked]
            else:
                future |= {fact.number: fact for fact in asked if fact.ids}

    def _subject(self, kind, pull, ends=0):
        while True:
            language = "zh" if self.random.random() < CHINESE_SHARE else "en"
            if kind == "name":
                parts = {part: self._word(language, part) for part in ("given", "family")}
                name = WORDS[language]["name"].format(**parts)
            else:
                name = self._word(language, "project_start") + self._word(language, "project_end")
            if name not in self._names:
                self._names.add(name)
                return Subject(name, language, pull, ends)

    def _word(self, language, name):
        return self.random.choice(WORDS[language][name].split(", "))

    def _tell(self, time, day):
        kind = self.random.choices(list(KINDS), list(KINDS.values()))[0]
        if kind in ("restated", "changed"):
            rates = self.rates(day) * self._standing[: len(self.facts)]
            if rates.any():
                fact = self.facts[self.draws.choice(len(rates), p=rates / rates.sum())]
                return self._restate(fact, time) if kind == "restated" else self._change(fact, time, day)
            kind = "event"
        while not (fact := self._invent(kind, time, day)):
            pass
        return self._record(fact, fact.wordings[0], time)

    def _invent(self, kind, time, day, like=None):
        """A new fact, or None if its question has been taken."""
        pool = self._projects if kind in ("work", "decision") else self._people
        subject = like.subject if like else self.random.choices(pool, [each.pull for each in pool])[0]
        language, words = subject.language, WORDS[subject.language]
        due = self.random.randint(1, 30) if kind == "plan" else 0
        date = time.date() + dt.timedelta(days=due)
        slots = dict(like.slots) if like else {slot: self._word(language, slot) for slot in SLOTS}
        slots["answer"] = (
            self._word(language, ANSWERS[kind]) if kind in ANSWERS else str(self.random.randint(100, 9999))
        )
        slots["date"] = words["date"].format(year=date.year, month=date.month, day=date.day, month_name=f"{date:%B}")
        form = self.random.choice(words["routines"]) if kind == "routine" else words[kind]
        question = form["ask"].format(subject=subject.name, **slots)
        # A project can run out of things to say, and a day out of routines.
        if question in self._asked and not like and self.random.random() < 0.98:
            return None
        self._asked.add(question)
        says = [form["say"]] if kind == "routine" else form["say"]
        wordings = [say.format(subject=subject.name, **slots) for say in says]
        fact = Fact(kind, subject, slots, wordings, question, len(self.facts))
        fresh, half_life, lasting = NEED[kind]
        appeal = self.random.lognormvariate(0, 1.2) * (1 if kind == "routine" else subject.pull)
        self._curves[fact.number] = fresh * appeal, half_life, lasting * appeal, max(day + due, subject.ends)
        self._standing[fact.number] = kind in LASTING
        self.facts.append(fact)
        subject.facts.append(fact)
        return fact

    def _restate(self, fact, time):
        wording = self.random.choice(fact.wordings)
        self._record(fact, self.random.choice(WORDS[fact.subject.language]["again"]).format(wording), time)

    def _change(self, old, time, day):
        new = self._invent(old.kind, time, day, like=old)
        self._curves[new.number] = self._curves[old.number]
        self._curves[old.number] = 0, 1, SUPERSEDED_NEED, 0
        self._standing[old.number] = False
        self._record(new, new.wordings[0], time)
        for id in old.ids if time < END else ():
            self.memories[id] = replace(self.memories[id], superseded_by=new.ids[0])

    def _record(self, fact, text, time):
        """As the recorder would: type, people and importance are derived from the words, mistakes and all."""
        if time >= END:
            return
        words = WORDS[fact.subject.language]
        text += self.random.choice(words["aside"]) if fact.kind in LASTING and self.random.random() < 0.2 else ""
        traits = derive(text)
        memory = Memory(
            id=f"{self.random.getrandbits(48):012x}",
            time=time,
            text=text,
            type=traits.type,
            importance=0.8 if self.random.random() < REQUESTED_SHARE else traits.importance,
            pinned=self.random.random() < PINNED_SHARE,
            people=traits.people,
            feelings=traits.feelings,
            emotion=traits.emotion,
        )
        self.memories[memory.id] = with_context(memory, words["prose"], self.random)
        self.uses.append(Use(time, text, self._bystanders(fact, 1)))
        fact.ids.append(memory.id)

    def _ask(self, fact, time):
        found = fact.ids[-1:] if self.random.random() < FOUND_SHARE else []
        return Use(time, fact.question, (*found, *self._bystanders(fact, 2)))

    def _bystanders(self, fact, most):
        """What a search injects besides the answer: other memories about the same subject."""
        others = self.random.choices(fact.subject.facts, k=self.random.randint(0, most))
        return tuple(other.ids[-1] for other in others if other.ids)
