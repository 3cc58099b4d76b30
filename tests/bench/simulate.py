"""Seeded data for each model in models/, drawn from a process of the model's own kind."""

import json
import math
from collections.abc import Callable
from pathlib import Path
from random import Random

Data = dict[str, object]
MODELS = Path(__file__).with_name("models")


def dot(left: list[float], right: list[float]) -> float:
    return sum(a * b for a, b in zip(left, right, strict=True))


def normals(random: Random, count: int, sd: float = 1) -> list[float]:
    return [random.gauss(0, sd) for _ in range(count)]


def bernoulli_logit(random: Random, logit: float) -> int:
    return int(random.random() < 1 / (1 + math.exp(-logit)))


def poisson(random: Random, rate: float) -> int:
    count, time = 0, random.expovariate(rate)
    while time < 1:
        count, time = count + 1, time + random.expovariate(rate)
    return count


def regression(random: Random) -> Data:
    beta = normals(random, 8)
    rows = [[1 + 0.7 * shared + x for x in normals(random, 8, 0.7)] for shared in normals(random, 300)]
    return {"N": 300, "K": 8, "X": rows, "y": [random.gauss(2 + dot(row, beta), 1.5) for row in rows]}


def logistic(random: Random) -> Data:
    beta = normals(random, 24, 0.4)
    rows = [normals(random, 24) for _ in range(600)]
    return {
        "N": 600,
        "K": 24,
        "X": rows,
        "y": [bernoulli_logit(random, dot(row, beta) - 0.5) for row in rows],
    }


def meta_analysis(random: Random) -> Data:
    errors = [random.uniform(0.3, 0.8) for _ in range(12)]
    return {"J": 12, "se": errors, "estimate": [random.gauss(0.4, math.hypot(0.3, se)) for se in errors]}


def varying_slopes(random: Random) -> Data:
    intercepts = normals(random, 30, 0.5)
    slopes = [0.3 * intercept + random.gauss(0, 0.25) for intercept in intercepts]
    groups, x = [n % 30 for n in range(450)], normals(random, 450)
    rates = [
        math.exp(1 + intercepts[j] + (0.3 + slopes[j]) * value) for j, value in zip(groups, x, strict=True)
    ]
    return {
        "N": 450,
        "J": 30,
        "group": [j + 1 for j in groups],
        "x": x,
        "y": [poisson(random, r) for r in rates],
    }


def mixture(random: Random) -> Data:
    y = [random.gauss(-1.5, 0.8) if random.random() < 0.4 else random.gauss(1.5, 1.1) for _ in range(400)]
    return {"N": 400, "y": y}


def garch(random: Random) -> Data:
    y, variance = [], 1.0
    for _ in range(500):
        y.append(random.gauss(0.1, math.sqrt(variance)))
        variance = 0.2 + 0.3 * (y[-1] - 0.1) ** 2 + 0.5 * variance
    return {"N": 500, "y": y}


def volatility(random: Random) -> Data:
    y, state = [], 0.0
    for _ in range(250):
        state = random.gauss(0.9 * state, 0.35)
        y.append(random.gauss(0, math.exp((state - 1) / 2)))
    return {"N": 250, "y": y}


def item_response(random: Random) -> Data:
    abilities = normals(random, 80)
    items = [(random.lognormvariate(0, 0.3), random.gauss(0, 1)) for _ in range(15)]
    correct = [[bernoulli_logit(random, a * (ability - b)) for ability in abilities] for a, b in items]
    return {"I": 15, "P": 80, "correct": correct}


def growth(random: Random) -> Data:
    ages = [random.uniform(0, 8) for _ in range(60)]
    return {
        "N": 60,
        "age": ages,
        "size": [random.gauss(12 / (1 + math.exp(0.7 * (5 - a))), 0.6) for a in ages],
    }


def smooth(random: Random) -> Data:
    x = [random.random() for _ in range(150)]
    basis = [[math.exp(-((value - k / 19) ** 2) / 0.01) for k in range(20)] for value in x]
    return {"N": 150, "K": 20, "basis": basis, "y": [random.gauss(math.sin(9 * value), 0.4) for value in x]}


def diffusion(random: Random) -> Data:
    stimuli = normals(random, 500)
    times, choices = [], []
    for stimulus in stimuli:
        position, time = 0.7, 0.25
        while 0 < position < 1.5:
            position += random.gauss((0.3 + stimulus) * 1e-3, math.sqrt(1e-3))
            time += 1e-3
        times.append(time)
        choices.append(int(position > 0))
    return {"N": 500, "stimulus": stimuli, "time": times, "is_upper": choices}


def orbit(random: Random) -> Data:
    phases = [random.uniform(0, 2 * math.pi) for _ in range(50)]
    velocities = []
    for phase in phases:
        anomaly = phase
        for _ in range(50):
            anomaly = phase + 0.4 * math.sin(anomaly)
        signal = (4 * math.cos(anomaly) - 2 * math.sin(anomaly)) / (1 - 0.4 * math.cos(anomaly))
        velocities.append(random.gauss(signal, 1))
    return {"N": 50, "phase": phases, "velocity": velocities}


def supernovae(random: Random) -> Data:
    redshifts = [random.uniform(0.05, 1.5) for _ in range(20)]
    magnitudes = []
    for z in redshifts:
        distance = sum((0.3 * (1 + z * (k + 0.5) / 100) ** 3 + 0.7) ** -0.5 for k in range(100)) * z / 100
        magnitudes.append(random.gauss(5 * math.log10((1 + z) * distance), 0.15))
    return {"N": 20, "redshift": redshifts, "magnitude": magnitudes}


SIMULATORS: dict[str, Callable[[Random], Data]] = {
    simulator.__name__: simulator
    for simulator in (
        regression,
        logistic,
        meta_analysis,
        varying_slopes,
        mixture,
        garch,
        volatility,
        item_response,
        growth,
        smooth,
        diffusion,
        orbit,
        supernovae,
    )
}


def write_data(model: str, folder: Path) -> Path:
    path = folder / f"{model}.json"
    path.write_text(json.dumps(SIMULATORS[model](Random(1))))
    return path
