"""What NVRTC's stand-in headers accept and refuse. Only NVRTC reads a kernel's body, so a
static_assert there tests them; each expected type is the one that nvcc gives."""

import json
import re
from pathlib import Path

import pytest

from marks import needs_matching_nvcc
from support import MATCHING_NVCC

LANGUAGE = Path(__file__).parent / "language"
SAME = "#define SAME(T, ...) static_assert(std::is_same<decltype(__VA_ARGS__), T>::value, #T);\n"
TENSOR = "unsupported/Eigen/CXX11/Tensor"

ACCEPTED = {
    "promotions": (
        "cmath type_traits",
        """SAME(double, pow(1.f, 2)) SAME(double, std::pow(1.f, 2)) SAME(float, pow(1.f, 2.f))
        SAME(double, pow(2, 2)) SAME(double, sqrt(2)) SAME(double, fmax(1.f, 0))
        SAME(double, atan2(1.f, 1)) SAME(float, std::abs(1.f)) SAME(bool, std::isnan(1.f))
        SAME(double, scalbn(3, 2)) SAME(double, frexp(8, (int*)0)) SAME(double, remquo(5.f, 2, (int*)0))
        SAME(void, std::declval<void>())
        SAME(long, std::lround(1)) SAME(double, min(1.f, 1.)) SAME(long, int64_t())
        using namespace std;
        p[0] = isnan(p[1]) + isnan(1) + ::isinf(1) + abs(p[2]) + max(p[3], 0.f) + pow(p[4], 3);""",
    ),
    "limits": (
        "cfloat climits cmath cstdint limits",
        """using D = std::numeric_limits<double>;
        static_assert(D::digits10 == 15 && D::max_digits10 == 17 && D::min_exponent == -1021, "");
        static_assert(D::min_exponent10 == -307 && D::max_exponent10 == 308, "");
        static_assert(D::infinity() > D::max() && 1 + D::epsilon() / 2 == 1, "");
        static_assert(std::numeric_limits<const float>::lowest() == -3.40282347e38f, "");
        static_assert(std::numeric_limits<int8_t>::min() == -128, "");
        static_assert(std::numeric_limits<uint64_t>::max() == ~0ULL, "");
        static_assert(std::numeric_limits<long>::min() == LONG_MIN, "");
        constexpr float lowest = -INFINITY;
        p[0] = p[1] > 0 ? NAN : lowest;""",
    ),
    "containers": (
        "algorithm array functional tuple utility",
        """constexpr std::array<int, 3> a = {{4, 9, 2}};
        static_assert(std::max({a[0], a[1], a[2]}) == 9 && std::get<2>(a) == 2, "");
        static_assert(std::make_pair(1, 5) < std::make_pair(2, 0), "");
        static_assert(std::get<1>(std::make_tuple(1, 2.5)) == 2.5 && std::plus<>()(1, 2) == 3, "");
        static_assert(std::size(a) == 3 && a.at(1) == std::get<0>(std::make_pair(9, 0)), "");
        std::tie(p[0], p[1]) = std::make_tuple(p[2], p[3]);
        SAME(int, std::binary_function<float, float, int>::result_type())
        std::swap(p[4], p[5]);""",
    ),
    "narrow floats": (
        "Eigen/Core",
        """Eigen::half h(p[0]);
        SAME(Eigen::half, sqrt(h)) SAME(Eigen::half, h * h) SAME(Eigen::half, max(h, h))
        SAME(float, std::sqrt(h)) SAME(float, h * 2.f) SAME(float, h * 2) SAME(float, fabs(h))
        SAME(float, pow(h, 2)) SAME(float, max(h, 0.f)) SAME(bool, std::isnan(h))
        p[0] = __shfl_down_sync(~0u, exp(h) / h, 1) + Eigen::NumTraits<Eigen::half>::lowest();""",
    ),
    "beyond the light Eigen": (
        "Eigen/Core",
        """static_assert(sizeof(Eigen::NumTraits<int>::NonInteger) == 8);
        static_assert(Eigen::NumTraits<float>::dummy_precision() > 0);
        SAME(long, Eigen::numext::floor(1L))
        p[0] = Eigen::numext::floor(long(p[1]));""",
    ),
    "geometry": (
        "Eigen/Geometry",
        """using namespace Eigen;
        const Vector3f a(p[0], p[1], p[2]), b(p + 3);
        const Matrix3f turn = Quaternionf(AngleAxisf(p[6], a.normalized())).toRotationMatrix();
        Map<Vector3f>(p + 9) = turn.inverse() * a.cross(b).array().pow(2).matrix();""",
    ),
    "cuda types": (
        "cuda_fp16.h cuda_bf16.h cuComplex.h math_constants.h",
        """const half2 pair = __floats2half2_rn(p[0], CUDART_PI_F);
        const __nv_bfloat16 b = __float2bfloat16(__low2float(pair));
        p[0] = cuCabsf(make_cuFloatComplex(__bfloat162float(b), 1));""",
    ),
    "cuda libraries": (
        "cooperative_groups.h curand_kernel.h",
        """SAME(long, int64_t()) SAME(long, INT64_MAX)
        curandStatePhilox4_32_10_t state;
        curand_init(7, cooperative_groups::this_thread_block().thread_rank(), 0, &state);
        p[threadIdx.x] = curand_normal(&state);""",
    ),
    "debug checks": (
        "tensorflow/core/platform/logging.h",
        'DCHECK(p) << "no data"; DCHECK_GE(p[0], 0) << p[0];',
    ),
    "TensorFlow's cub": (
        "tensorflow/core/kernels/gpu_prim.h",
        """using Sort = gpuprim::BlockRadixSort<Eigen::half, 32, 1>;
        __shared__ Sort::TempStorage storage;
        Eigen::half keys[] = {Eigen::half(p[threadIdx.x])};
        Sort(storage).Sort(keys);
        p[threadIdx.x] = keys[0];""",
    ),
}

# Under nvcc each of these means something that the stand-in cannot do.
REFUSED = {
    "assigning a tensor map": "a = b;",
    "a tensor expression": "p[0] = (a + b).coeff(0);",
    "the type beneath a plain enumeration": "enum E { e }; p[0] = std::underlying_type_t<E>(-1);",
    "a NaN with a payload": 'p[0] = __builtin_nanf("1");',
    "an overload with a comparator": "p[0] = std::clamp(1, 2, 3, std::less<int>());",
    "an overload for long double": "p[0] = sizeof(floor(2.5L));",
    "the unsigned counterpart of an enumeration": "enum E : int { e }; p[0] = std::make_unsigned_t<E>(1);",
    "clamping a class": "Eigen::half h; p[0] = std::clamp(h, h, h);",
    "a long double beside a float": "p[0] = sizeof(fma(1.f, 1.f, 1.L));",
    "a complex integer": "p[0] = sizeof(std::complex<int>);",
    "a constructor of a host class": "p[0] = std::is_constructible_v<std::string, int, char>;",
    "a class that is only declared": "p[0] = std::is_convertible_v<char*, std::string_view>;",
    "a function that nvcc leaves out": "p[0] = std::isnormal(p[1]);",
}


def source(folder, headers, body):
    path = folder / "kernel.cu"
    path.write_text(
        "".join(f"#include <{header}>\n" for header in headers.split())
        + SAME
        + f"__global__ void kernel(float* p) {{\n{body}\n}}\n"
        + "void launch(float* p) { kernel<<<1, 32>>>(p); }\n"
    )
    return path


@pytest.mark.parametrize("name", ACCEPTED)
def test_accepted(opkiln, tmp_path, name):
    (library,) = opkiln.build("--arch", "sm_80", source(tmp_path, *ACCEPTED[name]))
    assert library["device_compiler"] == "nvrtc"


def test_a_trait_cannot_see_what_a_tensor_map_lacks(opkiln, tmp_path):
    body = "p[0] = std::is_copy_assignable_v<Eigen::TensorMap<Eigen::Tensor<float, 1>>>;"
    path = source(tmp_path, TENSOR, body)
    done = opkiln("build", "--device-compiler", "nvrtc", path, check=False)
    assert done.returncode != 0
    assert "type traits together with Eigen's tensors" in done.stderr


@pytest.mark.parametrize("name", REFUSED)
def test_refused_rather_than_different(opkiln, tmp_path, name):
    maps = "Eigen::TensorMap<Eigen::Tensor<float, 1>> a(p, 4), b(p + 4, 4);\n"
    path = source(tmp_path, TENSOR, maps + REFUSED[name])
    done = opkiln("build", "--json", "--device-compiler", "nvrtc", path, check=False)
    assert done.returncode != 0
    assert re.search(
        r"kernel\.cu[:(]5|line 5 of \S*kernel\.cu", json.dumps(json.loads(done.stdout)["error"])
    )


def test_limits_of_libcudacxx_that_nvrtc_would_get_wrong(opkiln, tmp_path):
    path = source(tmp_path, "cuda/std/limits", "p[0] = cuda::std::numeric_limits<int>::traps;")
    done = opkiln("build", "--json", "--device-compiler", "nvrtc", path, check=False)
    assert "traps" in json.loads(done.stdout)["error"]["message"]


def test_half_without_half_arithmetic(opkiln, tmp_path):
    path = source(tmp_path, *ACCEPTED["narrow floats"])
    done = opkiln("build", "--json", "--arch", "sm_52", path, check=False)
    reply = json.loads(done.stdout)
    if "sm_52" in reply.get("error", {}).get("message", ""):
        pytest.skip("this NVRTC no longer knows sm_52")
    assert reply["libraries"][0]["device_compiler"] == "nvrtc"


@pytest.mark.parametrize("name", ["todays_cuda.cu", "host_members.cu"])
def test_whole_files(opkiln, name):
    (library,) = opkiln.build("--arch", "sm_90", LANGUAGE / name)
    assert library["device_compiler"] == "nvrtc"


def facts_in(path):
    found = re.findall(rb"// fact (.*) is (-?\d+)", Path(path).read_bytes())
    return {text.decode(): int(value) for text, value in found}


@needs_matching_nvcc
def test_stand_ins_agree_with_the_real_headers(opkiln, tmp_path):
    facts, ptx = LANGUAGE / "facts.cu", tmp_path / "facts.ptx"
    find = "import importlib.util as u; print(u.find_spec('tensorflow').origin, end='')"
    include = Path(opkiln.one_liner(find).stdout).parent / "include"
    flags = "-w -ccbin g++ -std=c++17 -DNDEBUG --expt-relaxed-constexpr -arch=compute_80 -ptx"
    opkiln.execute(MATCHING_NVCC, *flags.split(), "-I", include, facts, "-o", ptx)
    (library,) = opkiln.build("--arch", "compute_80", "--device-compiler", "nvrtc", facts)
    expected = facts_in(ptx)
    assert len(expected) > 2500
    assert facts_in(library["path"]) == expected
