# See docs/install.md. This uses no distribution's own macros, so any rpmbuild can build it.
%{!?python3_sitearch: %global python3_sitearch %{_libdir}/python%(/usr/bin/python3 -c 'import sys; print(*sys.version_info[:2], sep=".")')/site-packages}
%global __provides_exclude_from ^%{python3_sitearch}/
# Link-time optimisation would leave the static libraries without machine code.
%global _lto_cflags %{nil}

Name:           pmukit
Version:        0.2.0
Release:        1%{?dist}
Summary:        Count and explain the events of CPU performance counters
License:        MIT
Source0:        pmukit-%{version}.tar.gz

# Elsewhere, as on Debian, rpm does not know what is installed.
%if 0%{?fedora} || 0%{?rhel} || 0%{?suse_version}
BuildRequires:  cmake >= 3.20 gcc make pkgconfig(jansson) pkgconfig(libdw) python3-devel scdoc
# `pmukit profile` loads it when it runs, which rpmbuild does not see.
Requires:       %{?suse_version:libdw1}%{!?suse_version:elfutils-libs}
%endif

%description
You name what to measure, and pmukit says how to program the PMU and on which
counter. On Linux it also counts. This package holds the command.

%package libs
Summary:        Library for CPU performance counters

%description libs
The native library of pmukit, and the two that have the interfaces of libpfm 3
and of NetBSD's pmc(3).

%package devel
Summary:        Development files for pmukit
Requires:       pmukit-libs%{?_isa} = %{version}-%{release}
Provides:       pmukit-static = %{version}-%{release}

%description devel
The headers, static libraries and manual pages that go with pmukit-libs.

%package libpfm
Summary:        Replacement for libpfm4, made with pmukit
Provides:       libpfm = 4.13.0
Provides:       libpfm%{?_isa} = 4.13.0
Conflicts:      libpfm libpfm4

%description libpfm
Programs that were built for libpfm4, such as PAPI, run on this library
unchanged, and gain the CPUs and the event names that pmukit knows.

%package libpfm-devel
Summary:        Development files for pmukit's replacement for libpfm4
Requires:       pmukit-libpfm%{?_isa} = %{version}-%{release}
Provides:       libpfm-devel = 4.13.0
Provides:       libpfm-static = 4.13.0
Conflicts:      libpfm-devel libpfm-static

%description libpfm-devel
The headers, static library and manual pages that go with pmukit-libpfm.

%package -n python3-pmukit
Summary:        CPU performance counters for Python 3
Requires:       python3
Conflicts:      python3-libpfm

%description -n python3-pmukit
The module pmukit lists, encodes, decodes, plans and counts events. The module
perfmon has the interface of libpfm4's bindings.

%global settings PREFIX=%{_prefix} LIBDIR=%{_libdir} OPTIM="%{optflags}" LDFLAGS="%{?build_ldflags}" CMAKE_OPTIONS=-DPMUKIT_PYTHON_DIR=%{python3_sitearch}

%prep
%setup -q

%build
make %{settings}

%install
make install %{settings} DESTDIR=%{buildroot}

%post libs -p /sbin/ldconfig
%postun libs -p /sbin/ldconfig
%post libpfm -p /sbin/ldconfig
%postun libpfm -p /sbin/ldconfig

%files
%license LICENSE
%doc README.md docs
%{_bindir}/pmukit
%{_datadir}/bash-completion/completions/pmukit
%{_datadir}/zsh/site-functions/_pmukit
%{_mandir}/man[157]/*

%files libs
%license LICENSE
%{_libdir}/libpfm.so.3
%{_libdir}/libpmc.so.*
%{_libdir}/libpmukit.so.*

%files devel
%{_includedir}/pfm3
%{_includedir}/pmc.h
%{_includedir}/pmukit
%dir %{_libdir}/cmake/pmukit
%{_libdir}/cmake/pmukit/pfm3-*
%{_libdir}/cmake/pmukit/pm*
%{_libdir}/lib{pfm3,pmc,pmukit}.{a,so}
%{_libdir}/pkgconfig/{libpfm3,libpmc,pmukit}.pc
%{_mandir}/man3/*.3pfm3*
%{_mandir}/man3/libpm*
%{_mandir}/man3/pm*

%files libpfm
%license LICENSE
%{_libdir}/libpfm.so.4

%files libpfm-devel
%{_includedir}/perfmon
%dir %{_libdir}/cmake/pmukit
%{_libdir}/cmake/pmukit/pfm-*
%{_libdir}/libpfm.{a,so}
%{_libdir}/pkgconfig/libpfm.pc
%{_mandir}/man3/libpfm*.3{,.*}
%{_mandir}/man3/pfm_*.3{,.*}

%files -n python3-pmukit
%license LICENSE
%{python3_sitearch}/perfmon
%{python3_sitearch}/pmukit
%{python3_sitearch}/pmukit-%{version}.dist-info

%changelog
* Thu Dec 31 2026 The pmukit authors - 0.2.0-1
- Add metrics and regions, and the commands topdown, profile, compare and report.

* Fri Dec 25 2026 The pmukit authors - 0.1.0-1
- First release.
