"""Holds the package to tandem.h, as gcc reads it."""

import ctypes
import re
import subprocess
from pathlib import Path

import tandem
from support import ROOT, Case
from tandem import _abi

HEADER = re.sub(r"/\*.*?\*/", "", (ROOT / "bindings/c/tandem.h").read_text(), flags=re.S)
PREFIXES = {
    tandem.TurnPhase: "TURN_", tandem.Role: "ROLE_", tandem.Network: "NETWORK_", tandem.Stage: "STAGE_",
    tandem.LobbyPhase: "LOBBY_", tandem.Mode: "MODE_", tandem.Saving: "SAVE_", tandem.Consent: "BY_", tandem.Phase: "PHASE_",
    tandem.EventKind: "EVENT_", tandem.Reason: "REASON_", tandem.EffectStatus: "EFFECT_", tandem.EndingKind: "", tandem.Result: "",
}
NUMBERS = {
    "uint16_t": ctypes.c_uint16, "int32_t": ctypes.c_int32, "uint32_t": ctypes.c_uint32, "int64_t": ctypes.c_int64,
    "uint64_t": ctypes.c_uint64, "size_t": ctypes.c_size_t, "double": ctypes.c_double,
}


def kind_in_c(declaration):
    return "pointer" if re.search(r"[*\[]", declaration) else NUMBERS[declaration.split()[0]]


def kinds_in_python(parameters):
    return [ctype if ctype in NUMBERS.values() else "pointer" for ctype in parameters]


def kinds_in_c(parameters):
    return [] if parameters == "void" else [kind_in_c(each) for each in parameters.split(",")]


class Header(Case):
    def compiler_agrees(self, claims):
        source = '#include "tandem.h"\n' + "".join(f'_Static_assert({claim}, "{claim}");\n' for claim in claims)
        done = subprocess.run(["gcc", "-fsyntax-only", f"-I{ROOT}/bindings/c", "-xc", "-"], input=source, capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, done.stderr)

    def test_structs(self):
        bodies = dict(re.findall(r"typedef struct (\w+) \{(.*?)\}", HEADER, flags=re.S))
        self.assertEqual(_abi.STRUCTS.keys(), bodies.keys())
        claims, c_names = [], {ctype: name for name, ctype in NUMBERS.items()}
        for name, struct in _abi.STRUCTS.items():
            members = re.sub(r"\(\*(\w+)\)\(.*?\)", r" \1", bodies[name])
            self.assertEqual([field.rstrip("_") for field, _ in struct._fields_], re.findall(r"(\w+)(?:\[\d+\])?[,;]", members))
            claims.append(f"sizeof({name}) == {ctypes.sizeof(struct)}")
            for field, ctype in struct._fields_:
                member = f"(({name} *)0)->{field.rstrip('_')}"
                claims.append(f"offsetof({name}, {field.rstrip('_')}) == {getattr(struct, field).offset}")
                claims.append(f"sizeof({member}) == {ctypes.sizeof(ctype)}")
                if ctype in c_names:
                    claims.append(f"_Generic({member}, {c_names[ctype]}: 1, default: 0)")
        self.compiler_agrees(claims)

    def test_constants(self):
        ours = {name: value for module in (tandem, _abi) for name, value in vars(module).items() if name.isupper() and type(value) is int}
        for enum, prefix in PREFIXES.items():
            ours |= {("ERROR_" if member < 0 else prefix) + member.name: member.value for member in enum}
        self.assertEqual(ours.keys(), set(re.findall(r"\bTANDEM_(\w+)", HEADER)) - {"H", "API", "BUILDING"})
        self.compiler_agrees(f"TANDEM_{name} == {value}" for name, value in ours.items())

    def test_functions(self):
        declared = re.findall(r"TANDEM_API [\w *]+?\btandem_(\w+)\((.*?)\);", HEADER, flags=re.S)
        self.assertEqual(
            {name: kinds_in_python(parameters) for name, parameters in _abi.FUNCTIONS.items()},
            {name: kinds_in_c(parameters) for name, parameters in declared},
        )

    def test_callbacks(self):
        declared = re.findall(r"(\w+) \(\*(\w+)\)\((.*?)\);", HEADER)
        self.assertEqual(
            {name: (prototype._restype_, kinds_in_python(prototype._argtypes_)) for name, prototype in _abi.CALLBACKS.items()},
            {name: (NUMBERS.get(result), kinds_in_c(parameters)) for result, name, parameters in declared},
        )

    def test_every_function_is_used(self):
        sources = {path.stem: path.read_text() for path in Path(tandem.__file__).parent.glob("*.py") if path.stem != "_abi"}
        used = set(re.findall(r'(?:"|\.tandem_)(\w+)', "".join(sources.values())))
        for source in sources.values():
            for kind in re.findall(r'_kind = "(\w+)"', source):
                used |= {f"{kind}_{method}" for method in ["close", *re.findall(r'\._(?:call|get|list)\("(\w+)"', source)]}
        self.assertEqual(_abi.FUNCTIONS.keys() - used, set())

    def test_values_from_a_newer_library(self):
        self.assertEqual((tandem.EventKind(999), tandem.EventKind(999).name), (999, "UNKNOWN"))
        self.assertIs(tandem.Result(-999), tandem.Result.OTHER)
