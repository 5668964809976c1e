using System;
using System.Threading;
using Tandem.Interop;

namespace Tandem
{
    /// <summary>
    /// Owns a handle of the native library. Any thread may use it, and calls take turns. After
    /// <see cref="Dispose"/> each is an <see cref="ObjectDisposedException"/>.
    /// </summary>
    public abstract class NativeObject : IDisposable
    {
        // The library has a lock too, but what a call lends must be copied before another thread's call frees it.
        private readonly object gate = new object();
        private readonly string name;
        private readonly bool allowedInCallback;
        private IntPtr handle;

        private protected NativeObject(string name, IntPtr handle, GameHost? host = null, bool allowedInCallback = false) =>
            (this.name, this.handle, Host, this.allowedInCallback) = (name, handle, host, allowedInCallback);

        /// <summary>Closes a handle that was forgotten, without running any of the game's code.</summary>
        ~NativeObject()
        {
            if (handle == IntPtr.Zero) return;
            Host?.Abandon();
            Close(handle); // there is nobody to tell of an error
            handle = IntPtr.Zero;
            Host?.Dispose();
        }

        private protected GameHost? Host { get; }

        /// <summary>
        /// Closes the handle. A second time it does nothing. If a session's recording cannot be completed, it closes
        /// and then throws. Inside a game's method it throws and stays open, except for a <see cref="Module"/>.
        /// </summary>
        public void Dispose()
        {
            if (handle == IntPtr.Zero) return;
            RefuseInCallback();
            lock (gate)
            {
                if (handle == IntPtr.Zero) return;
                Result result = Close(handle);
                handle = IntPtr.Zero;
                GC.SuppressFinalize(this);
                if (Host == null) result.Check();
                else Host.Closed(result);
            }
        }

        private protected abstract Result Close(IntPtr handle);

        /// <summary>Waits for this object's turn.</summary>
        internal Call Begin()
        {
            RefuseInCallback();
            Monitor.Enter(gate);
            if (handle != IntPtr.Zero) return new Call(this);
            Monitor.Exit(gate);
            throw new ObjectDisposedException(name);
        }

        // The library would refuse too, but by then two threads might wait for each other's gates.
        private void RefuseInCallback()
        {
            if (Callbacks.Running && !allowedInCallback)
                throw new TandemException(Result.InCallback, $"a {name} was used from inside a game's method: make the call once that has returned");
        }

        /// <summary>A turn. Until it ends, the owner can be neither closed nor finalised.</summary>
        internal readonly ref struct Call
        {
            private readonly NativeObject owner;

            public Call(NativeObject owner) => this.owner = owner;

            public IntPtr Handle => owner.handle;

            /// <summary>Throws for an error, and else says whether the result is plain success.</summary>
            public bool Check(Result result) => owner.Host?.Check(result) ?? result.Check();

            public void Dispose()
            {
                Monitor.Exit(owner.gate);
                GC.KeepAlive(owner);
            }
        }
    }
}
